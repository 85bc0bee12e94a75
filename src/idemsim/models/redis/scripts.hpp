// The script cache. Compiled scripts outlive a run, but what a client can see of them does not.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "idemsim/models/redis/store.hpp"

namespace idemsim::redis {

struct Server;

struct Script {
  std::string sha;
  int function = 0;             // A reference in the Lua registry.
  std::uint64_t loaded_in = 0;  // Clients see it while this is the cache's generation.
};

std::string sha1_hex(std::string_view text);

class Scripts {
 public:
  explicit Scripts(Server& server);
  ~Scripts();

  void reset();
  void flush() { ++generation_; }
  // Fails if the body does not compile.
  const Script& load(std::string_view body);
  // The digest is in either letter case. Null if no such script is loaded.
  [[nodiscard]] const Script* find(std::string_view sha) const;
  Reply run(const Script& script, Arguments keys, Arguments values, bool may_write);

 private:
  struct Compiled;

  Server& server_;
  std::unique_ptr<Compiled> compiled_;  // Made on first use, since a Lua state is slow to make.
  std::uint64_t generation_ = 1;
};

}  // namespace idemsim::redis
