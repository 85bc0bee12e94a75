// Plans by their text.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "idemsim/models/sql/catalog.hpp"
#include "idemsim/models/sql/plan.hpp"

namespace idemsim::sql {

class PlanCache {
 public:
  // The text of plans goes into `arena`.
  PlanCache(const Catalog& catalog, Arena& arena) : catalog_(catalog), arena_(arena) {}

  // Most text is a literal, so its address is a good guess that saves hashing it.
  const Plan& find(std::string_view text) {
    const auto address = reinterpret_cast<std::uintptr_t>(text.data());
    const Plan*& guess = guesses_[address * 0x9e3779b97f4a7c15 >> 56];
    if (guess == nullptr || guess->text != text) guess = &find_by_text(text);
    return *guess;
  }

  [[nodiscard]] std::size_t size() const { return plans_.size(); }
  void clear();

 private:
  const Plan& find_by_text(std::string_view text);

  const Catalog& catalog_;
  Arena& arena_;
  std::array<const Plan*, 256> guesses_{};
  std::unordered_map<std::string_view, std::unique_ptr<Plan>> plans_;
};

}  // namespace idemsim::sql
