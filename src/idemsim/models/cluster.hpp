// The nodes of one world, as they know one another. The world owns them.
#pragma once

#include <vector>

#include "idemsim/models/broker.hpp"
#include "idemsim/models/effect.hpp"
#include "idemsim/models/gateway.hpp"
#include "idemsim/models/options.hpp"
#include "idemsim/models/strategy.hpp"

namespace idemsim {

class Callers;
class Operations;
class RedisNode;
class SqlNode;

struct Cluster {
  Engine& engine;
  const ClusterOptions& options;
  const Strategy& strategy;
  const Effect& effect;
  Operations& operations;

  Callers* callers = nullptr;
  std::vector<Endpoint*> servers;
  std::vector<RedisNode*> redis;
  SqlNode* database = nullptr;
  Gateway* gateway = nullptr;
  Broker* broker = nullptr;  // Null unless callers or the strategy use one.
};

}  // namespace idemsim
