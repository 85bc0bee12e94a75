#include "idemsim/models/sql/plan_cache.hpp"

#include <utility>

#include "idemsim/models/sql/planner.hpp"
#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {

const Plan& PlanCache::find_by_text(std::string_view text) {
  if (const auto found = plans_.find(text); found != plans_.end()) return *found->second;
  auto plan = std::make_unique<Plan>();
  plan->text = text;
  plan->hash = hash_text(text);
  try {
    const ParseTree tree(text);
    if (tree.statements().empty()) refuse("an empty statement");
    if (tree.statements().size() > 1) {
      throw SqlError("42601", "cannot insert multiple commands into a prepared statement");
    }
    plan->parsed = true;
    plan_statement(*tree.statements()[0]->stmt, catalog_, arena_, *plan);
  } catch (const SqlError& error) {
    plan->error = error.store(arena_);
  } catch (const Unsupported& refusal) {
    constexpr std::size_t kQuotedMax = 200;
    throw Unsupported(fmt::format("{}, in: {:.{}}", refusal.what(), text, kQuotedMax));
  }
  const std::string_view key = plan->text;
  return *plans_.emplace(key, std::move(plan)).first->second;
}

void PlanCache::clear() {
  guesses_.fill(nullptr);
  plans_.clear();
}

}  // namespace idemsim::sql
