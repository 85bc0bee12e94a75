#include "idemsim/sim/shrink.hpp"

#include <algorithm>

namespace idemsim {
namespace {

class Shrinker {
 public:
  Shrinker(Simulator& simulator, std::string_view property, const FaultSpecs& specs,
           ShrinkLimits limits)
      : simulator_(simulator), property_(property), specs_(specs), left_(limits) {}

  std::optional<Plan> shrink(Plan plan, std::uint32_t operations) {
    for (std::uint32_t i = 0; plan.operations.size() < operations; ++i)
      plan.operations.push_back(OperationId{i});
    if (!accept(plan)) return std::nullopt;
    // A property that fails with no operations at all counts on the whole workload being there.
    const bool workload_is_free = !fails({plan.seed, {}, {OperationId::kNone}});
    for (bool progress = true; progress;) {
      progress = workload_is_free && remove_operations();
      progress = remove_faults() || progress;
    }
    for (std::size_t i = 0; i < best_.faults.size(); ++i) simplify_choice(i);
    for (std::size_t i = 0; i < best_.faults.size(); ++i) shorten(i);
    remove_faults();
    if (best_.operations.size() == operations) best_.operations.clear();
    return best_;
  }

 private:
  bool fails(const Plan& plan) {
    if (left_.runs == 0 || left_.messages == 0) return false;
    const RunResult& result = simulator_.replay(plan);
    --left_.runs;
    left_.messages -= std::min(left_.messages, result.messages);
    const Finding* finding = result.find(property_);
    if (finding != nullptr) victim_ = finding->first.operation;
    return finding != nullptr;
  }

  // Keeps only the faults that fired, with the durations that they had.
  bool accept(const Plan& plan) {
    if (!fails(plan)) return false;
    best_ = {plan.seed, simulator_.fired(), plan.operations};
    return true;
  }

  // Removing something moves the moments that the other faults' durations were aimed at.
  bool accept_or_aim_again(Plan plan) {
    constexpr std::uint32_t kMomentsTried = 24;
    if (accept(plan)) return true;
    for (Fault& fault : plan.faults) {
      if (!has_free_duration(fault) || plan.faults.size() > 3) continue;
      const End original = *fault.end;
      for (std::uint32_t moment = 0; moment <= kMomentsTried; ++moment) {
        fault.end = End{.moment = moment};
        if (accept(plan)) return true;
      }
      fault.end = original;
    }
    return false;
  }

  [[nodiscard]] bool has_free_duration(const Fault& fault) const {
    return fault.end && !specs_[fault.kind].duration;
  }

  bool remove_operations() {
    const std::size_t before = best_.operations.size();
    if (before > 1 && victim_ != OperationId::kNone)
      accept_or_aim_again({best_.seed, best_.faults, {victim_}});
    for (std::size_t size = best_.operations.size() / 2;
         size > 0 && left_.runs > 0 && left_.messages > 0; size /= 2) {
      for (std::size_t start = 0;
           start < best_.operations.size() && size < best_.operations.size();) {
        Plan plan = best_;
        const auto first = plan.operations.begin() + static_cast<std::ptrdiff_t>(start);
        plan.operations.erase(first, first + static_cast<std::ptrdiff_t>(
                                                 std::min(size, plan.operations.size() - start)));
        if (!accept(plan)) start += size;
      }
    }
    return best_.operations.size() < before;
  }

  bool remove_faults() {
    const std::size_t before = best_.faults.size();
    for (std::size_t i = 0; i < best_.faults.size();) {
      Plan plan = best_;
      plan.faults.erase(plan.faults.begin() + static_cast<std::ptrdiff_t>(i));
      if (!accept_or_aim_again(plan)) ++i;
    }
    return best_.faults.size() < before;
  }

  void simplify_choice(std::size_t index) {
    Plan plan = best_;
    const std::uint32_t original = plan.faults[index].choice;
    for (std::uint32_t choice = 0; choice < std::min(original, 16U); ++choice) {
      plan.faults[index].choice = choice;
      if (accept(plan)) return;
    }
  }

  // Bisects, and then rounds up: 31s reads better than 30.012s, and its steps do not interleave.
  void shorten(std::size_t index) {
    if (!has_free_duration(best_.faults[index])) return;
    Plan plan = best_;
    Duration& length = plan.faults[index].end->after;
    Duration failing = length;
    for (Duration passing{}; failing - passing > Duration(1);) {
      length = passing + (failing - passing) / 2;
      (fails(plan) ? failing : passing) = length;
    }
    for (const int step : {1000, 100, 10, 1}) {
      if (step > 1 && failing < Duration(step)) continue;
      length = (failing + Duration(step - 1)) / Duration(step) * Duration(step);
      if (accept(plan)) return;
    }
  }

  Simulator& simulator_;
  std::string_view property_;
  const FaultSpecs& specs_;
  ShrinkLimits left_;
  Plan best_;
  OperationId victim_ = OperationId::kNone;
};

}  // namespace

std::optional<Plan> shrink(Simulator& simulator, const Plan& plan, std::string_view property,
                           const FaultSpecs& specs, std::uint32_t operations, ShrinkLimits limits) {
  return Shrinker(simulator, property, specs, limits).shrink(plan, operations);
}

}  // namespace idemsim
