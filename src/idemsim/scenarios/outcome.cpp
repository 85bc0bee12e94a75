#include "idemsim/scenarios/outcome.hpp"

#include <algorithm>

#include "idemsim/models/cluster.hpp"
#include "idemsim/models/redis_node.hpp"
#include "idemsim/models/sql_node.hpp"

namespace idemsim {

Outcome::Outcome(Cluster& cluster)
    : history(cluster.engine.history),
      exercised(cluster.engine.result.exercised),
      cluster_(cluster) {}

sql::Result Outcome::sql(std::string_view query) const { return cluster_.database->ask(query); }

redis::Reply Outcome::ask_redis(redis::Arguments command) const {
  return cluster_.redis.at(0)->ask(cluster_.engine.arena.copy_each(command));
}

}  // namespace idemsim
