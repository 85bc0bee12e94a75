#include "idemsim/harness/compare.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "idemsim/harness/compare_cells.hpp"
#include "idemsim/harness/sweep.hpp"
#include "idemsim/harness/version.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"
#include "idemsim/sim/parallel.hpp"

namespace idemsim {
namespace {

// Refuses a setting that no strategy declares, and a value that one of them cannot read.
void check_settings(const Scenario& scenario, const Contest& contest) {
  for (const SettingOverride& setting : scenario.strategy_settings) {
    Scenario probe;
    probe.strategy_settings = {setting};
    std::vector<std::string_view> names;
    const auto try_on = [&](const std::vector<Strategy>& strategies) {
      for (const Strategy& strategy : strategies) {
        for (const DeclaredSetting& declared : strategy.settings) names.push_back(declared.name);
        if (declares(strategy, setting.name)) static_cast<void>(Experiment(probe, strategy));
      }
    };
    try_on(contest.strategies);
    if (setting.from_file) try_on(contest.known);
    at_place(setting.place,
             [&] { find_name("setting of the compared strategies,", setting.name, names); });
  }
}

Scenario pointed_at(Scenario scenario, const Strategy& strategy) {
  std::erase_if(scenario.strategy_settings,
                [&](const SettingOverride& setting) { return !declares(strategy, setting.name); });
  return scenario;
}

// The scenario with the first strategy that it does not refuse. If it refuses all, the fault is its
// own.
Experiment first_experiment(const Scenario& scenario, const std::vector<Strategy>& strategies) {
  for (const Strategy& strategy : strategies) {
    try {
      return {pointed_at(scenario, strategy), strategy};
    } catch (const InputError&) {
      if (&strategy == &strategies.back()) throw;
    }
  }
  throw InputError("there is no strategy to compare");
}

Scenario with_values(Scenario scenario, const std::vector<SweepAxis>& axes,
                     const std::vector<std::string>& values) {
  for (std::size_t i = 0; i < axes.size(); ++i) scenario.set(axes[i].path, values[i], "--sweep");
  return scenario;
}

// Each task fills a place of its own in the result, so their order does not matter.
class Comparer {
 public:
  Comparer(const Contest& contest, const CompareOptions& options)
      : contest_(contest), options_(options), task_options_(options) {}

  Comparison run() {
    result_ = {
        .version = std::string(version()), .seed = options_.seed, .load_callers = kLoadCallers};
    for (const Strategy& strategy : contest_.strategies)
      result_.strategies.push_back({strategy.name, strategy.summary});
    plan_studies();
    plan_sweeps();
    for (const Scenario& scenario : contest_.scenarios) check_settings(scenario, contest_);
    search_studies();
    search_scenarios();
    search_elsewhere();
    measure_sweeps();
    number_cases();
    result_.interrupted = is_set(options_.interrupt);
    return std::move(result_);
  }

 private:
  struct Subject {
    Scenario scenario;
    std::string own_effect;  // That its file names.
    bool external;
  };
  struct PlannedSweep {
    std::vector<SweepAxis> axes;
    PointMaker make_point;
    std::uint64_t runs;
  };

  void run_tasks(std::string_view stage, std::size_t count,
                 const std::function<void(std::size_t)>& task) {
    // Cores that are left over go to the tasks' own searches.
    task_options_.jobs = static_cast<std::uint32_t>(std::max<std::size_t>(
        1, jobs_or_all_cores(options_.jobs) / std::max<std::size_t>(count, 1)));
    run_in_order(count, options_.jobs, [&]() -> Worker {
      return [&](std::uint64_t index, const std::atomic<bool>& /*abandoned*/) -> Commit {
        task(index);
        return [&, index] {
          if (options_.on_progress) options_.on_progress(stage, index + 1, count);
          return true;
        };
      };
    });
  }

  [[nodiscard]] Matrix empty_matrix() const {
    Matrix matrix;
    for (const Strategy& strategy : contest_.strategies) matrix.rows.push_back({strategy.name, {}});
    return matrix;
  }

  void plan_studies() {
    if (contest_.studied.empty()) throw InputError("there is no scenario to compare on");
    for (const Scenario& base : contest_.studied) {
      check_settings(base, contest_);
      if (contest_.effects.empty()) plan_study(base, base.workload.effect);
      for (const std::string& effect : contest_.effects)
        plan_study(Scenario(base).set("workload.effect", effect, "--effect"), base.workload.effect);
    }
  }

  void plan_study(const Scenario& scenario, const std::string& own_effect) {
    const Experiment sample = first_experiment(scenario, contest_.strategies);
    subjects_.push_back({scenario, own_effect, sample.effect.external});
    Study& study = result_.studies.emplace_back(
        Study{.scenario = {scenario.name, scenario.summary},
              .effect = {sample.effect.name, sample.effect.summary},
              .properties = sample.checked_properties(),
              .by_fault = empty_matrix(),
              .costs = std::vector<std::optional<Cost>>(contest_.strategies.size())});
    for (const FaultKind kind : fault_columns(scenario)) {
      const FaultInfo& fault = fault_catalogue()[raw(kind)];
      study.by_fault.columns.push_back({std::string(fault.name), std::string(fault.summary)});
    }
    study.by_fault.columns.push_back({"all", "the scenario itself, with its faults together"});
  }

  void plan_sweeps() {
    for (const SweepRequest& request : contest_.sweeps) {
      std::vector<std::string> first_values;
      first_values.reserve(request.axes.size());
      for (const SweepAxis& axis : request.axes) first_values.push_back(axis.values.at(0));
      const Scenario swept = with_values({}, request.axes, first_values);
      if (!swept.strategy.empty())
        throw InputError("--sweep: compare runs every strategy; choose some with --strategy");
      if (!request.own_strategy_only) check_settings(swept, contest_);
      for (const Strategy& strategy : contest_.strategies) {
        const bool has_settings =
            pointed_at(swept, strategy).strategy_settings.size() == swept.strategy_settings.size();
        if (has_settings &&
            (!request.own_strategy_only || same_name(strategy.name, request.scenario.strategy)))
          plan_sweep(request, strategy);
      }
    }
  }

  void plan_sweep(const SweepRequest& request, const Strategy& strategy) {
    try {
      static_cast<void>(Experiment(pointed_at(request.scenario, strategy), strategy));
    } catch (const InputError&) {
      return;  // The pair's cells give the reason.
    }
    const PointMaker make_point = [&request, &strategy](const std::vector<std::string>& values) {
      return Experiment(with_values(pointed_at(request.scenario, strategy), request.axes, values),
                        strategy);
    };
    check_points(request.axes, make_point);
    sweeps_.push_back({request.axes, make_point, 5 * runs_for(request.scenario, options_)});
  }

  void search_studies() {
    const std::size_t rows = contest_.strategies.size();
    run_tasks("faults", subjects_.size() * rows, [&](std::size_t task) {
      Study& study = result_.studies[task / rows];
      const Strategy& strategy = contest_.strategies[task % rows];
      const Scenario scenario = pointed_at(subjects_[task / rows].scenario, strategy);
      std::vector<Cell>& cells = study.by_fault.rows[task % rows].cells;
      cells = search_by_fault(scenario, strategy, task_options_);
      if (cells.back().state != Cell::State::kRefused)
        study.costs[task % rows] = measure_cost(scenario, strategy, task_options_);
    });
    for (const Study& study : result_.studies) {
      const auto is_refused = [](const MatrixRow& row) {
        return row.cells.back().state == Cell::State::kRefused;
      };
      if (std::ranges::all_of(study.by_fault.rows, is_refused))
        throw InputError(study.by_fault.rows.front().cells.back().reason);
    }
  }

  // A study has searched its own scenario harder than a cell would.
  [[nodiscard]] Cell cell_for(const Scenario& scenario, std::size_t row) const {
    for (const Study& study : result_.studies) {
      if (study.scenario.name == scenario.name &&
          same_name(study.effect.name, scenario.workload.effect))
        return study.by_fault.rows[row].cells.back();
    }
    const Strategy& strategy = contest_.strategies[row];
    return search_scenario(pointed_at(scenario, strategy), strategy, task_options_);
  }

  static Named column_of(const Scenario& scenario) {
    return {scenario.name, fmt::format("{} ({})", scenario.summary, scenario.workload.effect)};
  }

  void search_scenarios() {
    Matrix& matrix = result_.by_scenario = empty_matrix();
    for (const Scenario& scenario : contest_.scenarios)
      matrix.columns.push_back(column_of(scenario));
    run_tasks("scenarios", matrix.rows.size(), [&](std::size_t row) {
      for (const Scenario& scenario : contest_.scenarios)
        matrix.rows[row].cells.push_back(cell_for(scenario, row));
    });
  }

  // How a study's holders are tried in another scenario. One that has the studied scenario's own
  // effect takes the study's. One with another effect is about that effect, and bears on the study
  // only if both stay within the database.
  [[nodiscard]] std::optional<Scenario> adapted(Scenario other, const Subject& subject) const {
    if (other.name == subject.scenario.name) return std::nullopt;
    const bool has_own_definition = other.effect_code || !other.effect_definition.steps.empty();
    const bool needs_definition =
        subject.scenario.effect_code || !subject.scenario.effect_definition.steps.empty();
    if (same_name(other.workload.effect, subject.own_effect) && !has_own_definition &&
        !needs_definition) {
      other.workload.effect = subject.scenario.workload.effect;
      return other;
    }
    try {
      if (subject.external || first_experiment(other, contest_.strategies).effect.external)
        return std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;  // Its cells give the reason.
    }
    return other;
  }

  void search_elsewhere() {
    for (std::size_t index = 0; index < subjects_.size(); ++index) {
      Study& study = result_.studies[index];
      std::vector<std::pair<std::size_t, Scenario>> others;
      for (std::size_t column = 0; column < contest_.scenarios.size(); ++column) {
        std::optional<Scenario> other = adapted(contest_.scenarios[column], subjects_[index]);
        if (!other) continue;
        study.elsewhere.columns.push_back(column_of(*other));
        others.emplace_back(column, std::move(*other));
      }
      const std::vector<std::size_t> holders = answer_of(study).holders;
      study.elsewhere.rows.resize(holders.size());
      run_tasks("those that hold, elsewhere", holders.size(), [&](std::size_t task) {
        const std::size_t row = holders[task];
        MatrixRow& cells = study.elsewhere.rows[task] = {contest_.strategies[row].name, {}};
        for (const auto& [column, other] : others) {
          const bool as_written =
              same_name(other.workload.effect, contest_.scenarios[column].workload.effect);
          cells.cells.push_back(as_written ? result_.by_scenario.rows[row].cells[column]
                                           : cell_for(other, row));
        }
      });
    }
  }

  void measure_sweeps() {
    result_.sweeps.resize(sweeps_.size());
    run_tasks("sweeps", sweeps_.size(), [&](std::size_t task) {
      result_.sweeps[task] = sweep(sweeps_[task].axes, sweeps_[task].make_point,
                                   {.runs = sweeps_[task].runs,
                                    .seed = options_.seed,
                                    .jobs = task_options_.jobs,
                                    .interrupt = options_.interrupt});
    });
  }

  void number_cases() {
    std::set<const Case*> seen;
    const auto number = [&](const Matrix& matrix) {
      for (const MatrixRow& row : matrix.rows) {
        for (const Cell& cell : row.cells) {
          for (const std::shared_ptr<Case>& found : cell.cases) {
            if (!seen.insert(found.get()).second) continue;
            found->number = result_.cases.size();
            result_.cases.push_back(found);
          }
        }
      }
    };
    for (const Study& study : result_.studies) {
      number(study.by_fault);
      number(study.elsewhere);
    }
    number(result_.by_scenario);
  }

  const Contest& contest_;
  const CompareOptions& options_;
  CompareOptions task_options_;
  std::vector<Subject> subjects_;  // By study.
  std::vector<PlannedSweep> sweeps_;
  Comparison result_;
};

}  // namespace

Comparison compare(const Contest& contest, const CompareOptions& options) {
  // Cells are shared by their scenario's name.
  for (const Scenario& scenario : contest.scenarios) {
    if (std::ranges::count(contest.scenarios, scenario.name, &Scenario::name) > 1)
      throw InputError(fmt::format("two scenarios are named {}", quoted_text(scenario.name)));
  }
  return Comparer(contest, options).run();
}

}  // namespace idemsim
