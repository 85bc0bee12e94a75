// Redlock, as Redis documents it, over all of the strategy's Redis nodes in turn.
#pragma once

#include <string>

#include "idemsim/models/context.hpp"

namespace idemsim {

class Redlock {
 public:
  Redlock(Context& ctx, std::string name, Duration node_timeout)
      : ctx_(ctx), name_(std::move(name)), token_(ctx.random_id()), node_timeout_(node_timeout) {}

  // True with a majority, and some of the lease left after the time taken and an allowance for
  // drift. Otherwise it has released what it got.
  Task<bool> try_lock(Duration lease);
  Task<> unlock();

 private:
  Context& ctx_;
  std::string name_;
  std::string token_;
  Duration node_timeout_;
};

}  // namespace idemsim
