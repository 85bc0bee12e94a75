// The five built-in properties. Each is a function of the history, in a file of its own.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/history.hpp"

namespace idemsim {

// One operation's breach of one property.
struct Breach {
  OperationId operation = OperationId::kNone;
  std::string headline;            // "order-1 was paid twice"
  RecordIndex record = kNoRecord;  // The violating step, if there is one and the run was traced.
};

// Each appends one breach for each operation that has any.
void find_duplicate_effects(const History& history, std::vector<Breach>& breaches);
void find_lost_effects(const History& history, std::vector<Breach>& breaches);
void find_response_mismatches(const History& history, std::vector<Breach>& breaches);
void find_wrong_responses(const History& history, std::vector<Breach>& breaches);
void find_stuck_operations(const History& history, std::vector<Breach>& breaches);

struct BuiltinProperty {
  std::string_view name;
  std::string_view summary;
  void (*find)(const History&, std::vector<Breach>&);
  bool needs_whole_run = false;  // It cannot be judged on a run that was cut short.
};

// The gravest first.
inline constexpr std::array<BuiltinProperty, 5> kBuiltinProperties{{
    {"duplicate-effect", "an effect of an operation happened more than once",
     find_duplicate_effects},
    {"lost-effect", "an operation was answered done or duplicate, and an effect is missing",
     find_lost_effects, true},
    {"response-mismatch", "two final responses to one operation differ", find_response_mismatches},
    {"wrong-response", "the answer is a false failure, or belongs to another operation",
     find_wrong_responses},
    {"stuck", "an operation has no final response after settling", find_stuck_operations, true},
}};

// "was paid", or "had its receipt applied".
std::string verb_of(const EffectKind& kind);

// Calls `judge` for each operation of the run, and keeps the breaches that it returns.
template <class Judge>
void judge_each_operation(const History& history, std::vector<Breach>& breaches, Judge judge) {
  const auto count = static_cast<std::uint32_t>(history.operations.size());
  for (std::uint32_t i = 0; i < count; ++i) {
    if (std::optional<Breach> breach = judge(OperationId{i}, history.operations[i])) [[unlikely]] {
      breaches.push_back(std::move(*breach));
    }
  }
}

}  // namespace idemsim
