// The business code that a strategy protects, and the effects that it must have exactly once.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/models/context.hpp"

namespace idemsim {

// What business code may do. Its statements run in the strategy's transaction, if it gave one.
class Business {
 public:
  Business(Context& context, const Request& what, Transaction* transaction, std::string_view key)
      : ctx(context), request(what), transaction_(transaction), gateway_key_(key) {}

  // A statement that counts as the named effect once it commits.
  template <class... Parameters>
  SqlAwaiter apply(std::string_view effect, std::string_view statement,
                   const Parameters&... parameters) {
    return apply(effect, ctx.sql.make_call(statement, parameters...));
  }
  SqlAwaiter apply(std::string_view effect, SqlCall& call);

  // A statement that is no effect, such as the read of a read-modify-write.
  template <class... Parameters>
  SqlAwaiter read(std::string_view statement, const Parameters&... parameters) {
    return read(ctx.sql.make_call(statement, parameters...));
  }
  SqlAwaiter read(SqlCall& call);

  // A gateway charge, which counts as the named effect once it is accepted. A keyed one passes the
  // request's key, unless the strategy gave another.
  GatewayAwaiter charge(std::string_view effect) { return charge(effect, {}); }
  GatewayAwaiter charge_with_key(std::string_view effect) { return charge(effect, gateway_key_); }

  Context& ctx;
  const Request& request;

 private:
  GatewayAwaiter charge(std::string_view effect, std::string_view key);
  [[nodiscard]] std::uint32_t index_of(std::string_view effect) const;

  Transaction* transaction_;
  std::string_view gateway_key_;
};

struct Effect {
  std::string name;
  std::string summary;
  std::vector<EffectKind> kinds;
  // As in Strategy.
  std::string schema;
  std::string row_per_order;
  // It calls the gateway, so no transaction can undo it.
  bool external = false;
  std::function<Task<Response>(Business)> run;
};

const std::vector<Effect>& builtin_effects();

// What a plain statement answers: its first value or, if it returns none, "UPDATE 1".
std::string plain_answer(const SqlResult& result);

}  // namespace idemsim
