#include "idemsim/models/effect.hpp"

namespace idemsim {
namespace {

constexpr std::string_view kPayment = "payment";
constexpr std::string_view kCharge = "charge";
constexpr std::string_view kStatement = "statement";

Task<Response> insert_payment(Business business) {
  const SqlResult& row = co_await business.apply(
      kPayment, "INSERT INTO payments (order_id, amount) VALUES ($1, $2) RETURNING id",
      business.request.order, business.request.amount);
  co_return Response::done(std::string(row.effect_id));
}

Task<Response> insert_unique_payment(Business business) {
  auto row = co_await attempt(business.apply(
      kPayment, "INSERT INTO payments (reference, amount) VALUES ($1, $2) RETURNING id",
      business.request.operation_name, business.request.amount));
  if (row.failed_with(kUniqueViolation)) co_return Response::duplicate("already paid");
  const SqlResult inserted = co_await row;
  co_return Response::done(std::string(inserted.effect_id));
}

Task<Response> answer_plainly(SqlAwaiter statement) {
  const SqlResult& result = co_await statement;
  co_return Response::done(plain_answer(result));
}

Task<Response> answer_charge(GatewayAwaiter charge) { co_return co_await charge; }

Effect payment_effect(std::string name, std::string summary, std::string_view column,
                      Task<Response> (*run)(Business)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .kinds = {{std::string(kPayment), "pay_", "was paid"}},
          .schema = "CREATE TABLE payments (id bigserial PRIMARY KEY, " + std::string(column) +
                    ", amount bigint NOT NULL)",
          .run = run};
}

// A statement on the order's row in `accounts`.
template <class Statement>
Effect plain_effect(const char* name, const char* summary, std::string verb, Statement statement) {
  const bool read_only = verb.empty();
  return {.name = name,
          .summary = summary,
          .kinds = {{std::string(kStatement), "", std::move(verb), read_only}},
          .schema =
              "CREATE TABLE accounts (id text PRIMARY KEY, balance bigint NOT NULL DEFAULT 0,"
              " status text NOT NULL DEFAULT 'new')",
          .row_per_order = "INSERT INTO accounts (id) VALUES ($1)",
          .run = [statement](Business business) {
            return answer_plainly(statement(business, business.request));
          }};
}

Effect gateway_effect(std::string name, std::string summary, bool keyed) {
  return {
      .name = std::move(name),
      .summary = std::move(summary),
      .kinds = {{std::string(kCharge), "ch_", "was charged"}},
      .external = true,
      .run = [keyed](Business business) {
        return answer_charge(keyed ? business.charge_with_key(kCharge) : business.charge(kCharge));
      }};
}

}  // namespace

std::string plain_answer(const SqlResult& result) {
  return result.rows > 0 && !result.columns.empty() ? result.text() : sql::to_text(result);
}

const std::vector<Effect>& builtin_effects() {
  static const std::vector<Effect> kEffects{
      payment_effect("sql-insert", "a payment row with no unique key", "order_id text NOT NULL",
                     insert_payment),
      payment_effect("sql-insert-unique", "a payment row that is unique for its operation",
                     "reference text NOT NULL UNIQUE", insert_unique_payment),
      plain_effect(
          "sql-increment", "adds the amount to a balance", "was added to the balance",
          [](Business& business, const Request& request) {
            return business.apply(
                kStatement,
                "UPDATE accounts SET balance = balance + $2 WHERE id = $1 RETURNING balance",
                request.order, request.amount);
          }),
      plain_effect("sql-assign", "sets a status to a constant", "changed the status",
                   [](Business& business, const Request& request) {
                     return business.apply(kStatement,
                                           "UPDATE accounts SET status = $2 WHERE id = $1",
                                           request.order, request.to_status);
                   }),
      plain_effect("sql-delete", "deletes a row by its id", "deleted a row",
                   [](Business& business, const Request& request) {
                     return business.apply(kStatement, "DELETE FROM accounts WHERE id = $1",
                                           request.order);
                   }),
      plain_effect("sql-select", "reads a balance, which may happen any number of times", "",
                   [](Business& business, const Request& request) {
                     return business.apply(kStatement, "SELECT balance FROM accounts WHERE id = $1",
                                           request.order);
                   }),
      gateway_effect("gateway", "a charge that cannot be undone, sent with no key", false),
      gateway_effect("gateway-keyed", "a charge that the gateway deduplicates by key", true),
  };
  return kEffects;
}

}  // namespace idemsim
