// An idempotency design, as a value. The built-in ones use nothing that a user's cannot.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "idemsim/models/context.hpp"
#include "idemsim/models/setting.hpp"

namespace idemsim {

// Worker threads call these at once, so keep state in the stores or in Context::memory.
using Handler = std::function<Task<Response>(Context&, const Request&)>;

struct BackgroundTask {
  std::string name;
  // Starts with its process, and again a second after it fails.
  std::function<Task<>(Context&)> run;
  bool on_every_server = false;
};

struct Strategy {
  std::string name;
  std::string summary;
  std::vector<std::string> steps;
  std::vector<DeclaredSetting> settings;

  // Run before the first request. `row_per_order` is run for each order, with its name as $1.
  std::string schema;
  std::string row_per_order;
  std::uint32_t redis_nodes = 1;

  Handler handler;
  // If set, callers first ask it for their key: the body of its done response.
  Handler issuer;
  // Takes what the strategy publishes to the broker. A retryable response asks for redelivery.
  Handler consumer;
  std::vector<BackgroundTask> background;
};

}  // namespace idemsim
