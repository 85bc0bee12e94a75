#include "idemsim/models/redis/scripts.hpp"

#include <array>
#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>
#include <sha1.h>

#include "idemsim/models/redis/interpreter.hpp"

namespace idemsim::redis {

struct Scripts::Compiled {
  struct Source {
    std::string body;
    Script script;
  };
  struct Hash {
    std::size_t operator()(std::string_view text) const { return Name(text).hash(); }
  };
  using Index = boost::unordered_flat_map<std::string_view, Source*, Hash>;

  explicit Compiled(Server& server) : interpreter(server) {}

  Source& find_or_compile(std::string_view body) {
    if (const auto found = by_body.find(body); found != by_body.end()) return *found->second;
    const int function = interpreter.compile(body);
    Source& source = sources.emplace_back();
    source.body = body;
    source.script = {sha1_hex(body), function};
    source_bytes += sizeof source + body.size();
    by_sha.emplace(source.script.sha, &source);
    by_body.emplace(source.body, &source);
    return source;
  }

  Interpreter interpreter;
  std::deque<Source> sources;
  std::size_t source_bytes = 0;
  // By the length of the body, which tells most scripts apart with no need to hash them.
  std::array<Source*, 64> recent{};
  Index by_body;
  Index by_sha;
};

std::string sha1_hex(std::string_view text) {
  char digits[SHA1_DIGEST_STRING_LENGTH];
  return SHA1Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), digits);
}

Scripts::Scripts(Server& server) : server_(server) {}
Scripts::~Scripts() = default;

void Scripts::reset() {
  // Code that builds a new script for each call must not make memory grow from run to run.
  constexpr std::size_t kKeptBytesMax = std::size_t{1} << 20;
  flush();
  if (compiled_ && compiled_->source_bytes > kKeptBytesMax) compiled_.reset();
  if (compiled_) compiled_->interpreter.seed_random(0);
}

const Script& Scripts::load(std::string_view body) {
  if (!compiled_) compiled_ = std::make_unique<Compiled>(server_);
  Compiled::Source*& source = compiled_->recent[body.size() % compiled_->recent.size()];
  if (source == nullptr || source->body != body) source = &compiled_->find_or_compile(body);
  source->script.loaded_in = generation_;
  return source->script;
}

const Script* Scripts::find(std::string_view sha) const {
  if (!compiled_) return nullptr;
  auto found = compiled_->by_sha.find(sha);
  if (found == compiled_->by_sha.end()) found = compiled_->by_sha.find(lower_case(sha));
  if (found == compiled_->by_sha.end() || found->second->script.loaded_in != generation_)
    return nullptr;
  return &found->second->script;
}

Reply Scripts::run(const Script& script, Arguments keys, Arguments values, bool may_write) {
  return compiled_->interpreter.run(script, keys, values, may_write);
}

}  // namespace idemsim::redis
