#include "idemsim/scenarios/defined_effect.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// What a step's `with` may name. A later entry hides an earlier one.
struct NamedValue {
  std::string_view name;
  sql::Value value;
};

std::vector<NamedValue> values_of(const Request& request) {
  return {{"operation", sql::Value::of_text(request.operation_name)},
          {"order", sql::Value::of_text(request.order)},
          {"user", sql::Value::of_text(request.user)},
          {"key", sql::Value::of_text(request.key)},
          {"payload", sql::Value::of_text(request.payload)},
          {"amount", sql::Value::of_integer(request.amount)},
          {"from_status", sql::Value::of_text(request.from_status)},
          {"to_status", sql::Value::of_text(request.to_status)}};
}

SqlAwaiter execute_step(Business& business, const EffectStep& step,
                        const std::vector<NamedValue>& values) {
  SqlClient& client = business.ctx.sql;
  const std::span<sql::Value> parameters = client.arena().make_array<sql::Value>(step.with.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto latest = std::find_if(values.rbegin(), values.rend(), [&](const NamedValue& each) {
      return each.name == step.with[i];
    });
    parameters[i] =
        (latest != values.rend() ? *latest
                                 : find_named("value in an effect's 'with'", step.with[i], values))
            .value;
  }
  SqlCall& call = client.make_call_with(step.sql, parameters);
  return step.name.empty() ? business.read(call) : business.apply(step.name, call);
}

// The answer is that of the first step that is an effect.
Task<Response> run_steps(const std::vector<EffectStep>& steps, Business business) {
  std::vector<NamedValue> values = values_of(business.request);
  std::optional<std::string> answer;
  for (const EffectStep& step : steps) {
    std::string own_answer;
    if (step.gateway.empty()) {
      const SqlResult result = co_await execute_step(business, step, values);
      for (std::size_t column = 0; column < result.columns.size(); ++column) {
        values.push_back(
            {result.columns[column], result.count() > 0 ? result.at(0, column) : sql::Value()});
      }
      own_answer = result.effect_id.empty() ? plain_answer(result) : std::string(result.effect_id);
    } else {
      GatewayAwaiter charge = step.gateway == "keyed" ? business.charge_with_key(step.name)
                                                      : business.charge(step.name);
      Response charged = co_await charge;
      if (charged.status != Status::kDone) co_return charged;
      own_answer = std::move(charged.body);
    }
    if (!answer && !step.name.empty()) answer = std::move(own_answer);
  }
  co_return Response::done(std::move(*answer));
}

}  // namespace

Effect effect_from(const EffectDefinition& definition) {
  Effect effect{.name = std::string(kCustomEffect),
                .schema = definition.schema,
                .row_per_order = definition.row_per_order};
  for (const EffectStep& step : definition.steps) {
    effect.external |= !step.gateway.empty();
    if (!step.name.empty()) effect.kinds.push_back({step.name, step.id_prefix});
  }
  effect.run = [steps = definition.steps](Business business) { return run_steps(steps, business); };
  return effect;
}

}  // namespace idemsim
