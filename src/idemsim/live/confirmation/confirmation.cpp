#include "idemsim/live/confirmation/confirmation.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "idemsim/live/redis/live_store.hpp"
#include "idemsim/live/sql/postgres_database.hpp"
#include "idemsim/models/redis_node.hpp"
#include "idemsim/models/sql_node.hpp"
#include "idemsim/scenarios/world.hpp"
#include "idemsim/sim/determinism.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

struct TracedRun {
  TracedRun(const Experiment& experiment, const Plan& plan) : world(experiment) {
    for (const Finding& finding : world.replay(plan, &trace).findings)
      violated.emplace_back(finding.property);
  }

  Trace trace{.with_state = false};
  World world;
  std::vector<std::string> violated;
};

void refuse_what_cannot_be_staged(const Trace& trace) {
  const auto is_wait = [](const Record& record) {
    return record.kind == Record::Kind::kMessage && !record.reply &&
           same_name(record.text.substr(0, 5), "wait ");
  };
  if (std::ranges::any_of(trace.records, is_wait)) {
    throw Unsupported("--live cannot stage WAIT: the replicas that answer it are only modelled");
  }
}

std::string difference_between(TracedRun& simulated, const TracedRun& real,
                               const std::map<std::string, std::size_t>& real_rows) {
  if (const std::optional<Difference> found = find_difference(simulated.trace, real.trace)) {
    return fmt::format("at step {} the model has {}, and the real servers have {}",
                       found->record + 1, found->earlier, found->later);
  }
  for (const auto& [table, rows] : real_rows) {
    const std::string query =
        fmt::format(R"(SELECT count(*) FROM "{}")", boost::replace_all_copy(table, "\"", "\"\""));
    const std::int64_t modelled = simulated.world.cluster().database->ask(query).integer();
    if (modelled != static_cast<std::int64_t>(rows)) {
      return fmt::format("{} ends with {} rows in the model, and {} in the real database", table,
                         modelled, rows);
    }
  }
  if (simulated.violated == real.violated) return "";
  return fmt::format("the model violates [{}], and the real servers [{}]",
                     fmt::join(simulated.violated, ", "), fmt::join(real.violated, ", "));
}

}  // namespace

LiveOutcome run_on_real_servers(const Experiment& experiment, const Plan& plan) {
  TracedRun simulated(experiment, plan);
  refuse_what_cannot_be_staged(simulated.trace);

  PrivatePostgres postgres(PostgresDatabase::server_options());
  PostgresDatabase* database = nullptr;
  Experiment on_real_servers = experiment;
  on_real_servers.backends.redis = [&](Arena& arena, std::uint32_t node) {
    // A real replica must be cut off before the writes that it is to lack.
    const std::vector<std::uint32_t>& kept =
        simulated.world.cluster().redis[node]->writes_kept_by_failovers();
    return make_redis_store(arena, {kept.begin(), kept.end()});
  };
  on_real_servers.backends.database = [&](Arena& arena) -> std::unique_ptr<sql::Database> {
    std::unique_ptr<PostgresDatabase> made = make_postgres_database(postgres, arena);
    database = made.get();
    return made;
  };
  const TracedRun real(on_real_servers, plan);

  LiveOutcome outcome{.violated = real.violated, .rows = database->count_rows()};
  outcome.difference = difference_between(simulated, real, outcome.rows);
  return outcome;
}

}  // namespace idemsim::live
