// Plans BEGIN, COMMIT, savepoints and SET.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "idemsim/models/sql/planner.hpp"
#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

std::string setting_text(const Node& node) {
  if (node.node_case != PG_QUERY__NODE__NODE_A_CONST) refuse_node(node);
  const PgQuery__AConst& constant = *node.a_const;
  if (constant.val_case == PG_QUERY__A__CONST__VAL_IVAL) return std::to_string(constant.ival->ival);
  return constant.val_case == PG_QUERY__A__CONST__VAL_FVAL ? constant.fval->fval
                                                           : constant.sval->sval;
}

[[noreturn]] void throw_invalid_setting(std::string_view name, std::string_view text) {
  throw SqlError("22023", "invalid value for parameter \"{}\": \"{}\"", name, text);
}

std::int32_t read_isolation(std::string_view name, std::string_view text) {
  const std::string level = lower_case(text);
  if (level == "read committed") return static_cast<std::int32_t>(Isolation::kReadCommitted);
  if (level == "read uncommitted") return static_cast<std::int32_t>(Isolation::kReadUncommitted);
  if (level == "repeatable read") return static_cast<std::int32_t>(Isolation::kRepeatableRead);
  if (level == "serializable") refuse("SERIALIZABLE");
  throw_invalid_setting(name, text);
}

std::int32_t read_timeout(std::string_view name, std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
      {{"", 1}, {"ms", 1}, {"s", 1e3}, {"min", 6e4}, {"h", 36e5}, {"d", 864e5}});
  double number = 0;

  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  std::string_view unit(stop, text.data() + text.size());
  while (unit.starts_with(' ')) unit.remove_prefix(1);
  const auto* found = std::ranges::find(kUnits, unit, &decltype(kUnits)::value_type::first);
  // PostgreSQL also reads octal, exponents and microseconds, and rounds by rules of its own.
  const bool octal = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  if (error != std::errc() || octal || found == kUnits.end())
    refuse("the value '{}' for {}", text, name);
  const double milliseconds = number * found->second;
  if (!(std::abs(milliseconds) <= INT32_MAX)) throw_invalid_setting(name, text);
  const auto whole = static_cast<std::int32_t>(milliseconds);
  // A fraction of a unit is rounded to the next smaller unit, which only halves always survive.
  const bool rounded = found->second > 1e3 && std::fmod(number, 0.5) != 0;
  if (whole != milliseconds || rounded) refuse("the value '{}' for {}", text, name);
  const int least = name == "deadlock_timeout" ? 1 : 0;
  if (whole < least) {
    throw SqlError("22023", "{} ms is outside the valid range for parameter \"{}\" ({} .. {})",
                   whole, name, least, INT32_MAX);
  }
  return whole;
}

void plan_modes(Nodes modes, Change change, Plan& plan) {
  for (const Node* node : modes) {
    const std::string_view name = node->def_elem->defname;
    const std::string text = setting_text(*node->def_elem->arg);
    if (name == "transaction_isolation") {
      change.value = read_isolation(name, text);
      plan.changes.push_back(change);
    } else if (name == "transaction_deferrable") {
      refuse("DEFERRABLE");
    } else if (text != "0") {
      refuse("READ ONLY");
    }
  }
}

}  // namespace

void plan_transaction_control(const PgQuery__TransactionStmt& statement, Plan& plan) {
  handle_only(statement.base, {"kind", "options", "savepoint_name"});
  plan.savepoint = statement.savepoint_name;
  switch (statement.kind) {
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_BEGIN:
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_START:
      plan.command = Command::kBegin;
      break;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_COMMIT:
      plan.command = Command::kCommit;
      break;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK:
      plan.command = Command::kRollback;
      break;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_SAVEPOINT:
      plan.command = Command::kSavepoint;
      break;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_RELEASE:
      plan.command = Command::kRelease;
      break;
    case PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK_TO:
      plan.command = Command::kRollbackTo;
      break;
    default:
      refuse("prepared transactions");
  }
  plan_modes({statement.options, statement.n_options}, {}, plan);
}

void plan_set(const PgQuery__VariableSetStmt& statement, Plan& plan) {
  plan.command = Command::kSet;
  const std::string name = lower_case(statement.name);
  const Nodes arguments(statement.args, statement.n_args);
  Change change{.local = statement.is_local != 0};
  if (statement.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_SET_MULTI) {
    if (name == "session characteristics") {
      change.setting = Setting::kDefaultIsolation;
    } else if (name != "transaction") {
      refuse("SET {}", statement.name);
    }
    plan_modes(arguments, change, plan);
    return;
  }
  if (statement.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_RESET_ALL) refuse("RESET ALL");
  if (statement.kind == PG_QUERY__VARIABLE_SET_KIND__VAR_SET_CURRENT) refuse("SET FROM CURRENT");
  const auto* found =
      std::ranges::find(kSettingNames, name, &decltype(kSettingNames)::value_type::first);
  if (found != kSettingNames.end()) {
    change.setting = found->second;
  } else if (name != "transaction_isolation" || arguments.empty()) {
    refuse("the setting {}", name);
  }
  if (arguments.size() > 1) throw SqlError("22023", "SET {} takes only one argument", name);
  if (arguments.empty()) {
    change.value = Settings()[*change.setting];
  } else {
    const std::string text = setting_text(*arguments[0]);
    change.value =
        name.ends_with("isolation") ? read_isolation(name, text) : read_timeout(name, text);
  }
  plan.changes.push_back(change);
}

}  // namespace idemsim::sql
