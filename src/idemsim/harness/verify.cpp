#include "idemsim/harness/verify.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ostream>

#include <fmt/core.h>

#include "idemsim/harness/check.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/models/strategies/catalogue.hpp"
#include "idemsim/reports/text.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

template <class Integer>
std::optional<Integer> number_in_environment(const char* name) {
  const std::optional<std::string> text = environment(name);
  if (!text) return std::nullopt;
  if (const auto number = whole_number<Integer>(*text)) return number;
  throw InputError(fmt::format("{}: {} is not a whole number", name, quoted_text(*text)));
}

Verification reported(CheckResult result) {
  std::string report = to_text(result, [](const Violation& violation) {
    return fmt::format("IDEMSIM_REPLAY={} {}",
                       shell_word(std::filesystem::absolute(violation.file).string()),
                       shell_word(program_invocation_name));
  });
  return {std::move(result), std::move(report)};
}

// Nothing if the file was written for another test.
std::optional<CheckResult> replay_if_ours(const std::filesystem::path& file, const Experiment& test,
                                          const Strategy& code) {
  Counterexample saved = load_counterexample(file);
  if (saved.scenario.strategy != test.strategy.name || saved.scenario.name != test.scenario.name ||
      saved.scenario.workload.effect != test.effect.name || !test.can_report(saved.property)) {
    return std::nullopt;
  }
  saved.take_code_from(test.scenario);
  return replay(Experiment(saved.scenario, code), saved);
}

std::vector<std::filesystem::path> regression_files(const VerifyOptions& options) {
  std::optional<std::string> named = environment("IDEMSIM_REGRESSIONS");
  if (!named) named = options.regressions;
  const std::filesystem::path folder = named.value_or("counterexamples");
  std::vector<std::filesystem::path> files;
  if (!std::filesystem::is_directory(folder)) {
    if (named && !named->empty())
      throw InputError(
          fmt::format("there is no folder of counterexamples at {}", quoted_text(*named)));
    return files;
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

CheckResult search_as_asked(const Experiment& test, const VerifyOptions& options) {
  CheckOptions asked{
      .runs = options.runs,
      .seed = options.seed,
      .jobs = number_in_environment<std::uint32_t>("IDEMSIM_JOBS").value_or(options.jobs),
      .exhaustive = options.exhaustive,
      .pruning = {.same_states = !options.unmerged}};
  const auto seed = number_in_environment<std::uint64_t>("IDEMSIM_SEED");
  const auto runs = number_in_environment<std::uint64_t>("IDEMSIM_RUNS");
  if (seed) asked.seed = Seed{*seed};
  if (options.exhaustive) return check(test, asked);
  if (seed && !runs) return replay_seed(test, asked.seed, asked);
  if (runs) asked.runs = runs;
  return check(test, asked);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Verification& verification) {
  return stream << verification.report;
}

const Strategy& strategy(std::string_view name) {
  return find_named("strategy", name, builtin_strategies());
}

Verification verify(Scenario scenario, const Strategy& strategy, const VerifyOptions& options) {
  switch_strategy(scenario, strategy, builtin_strategies());
  const Experiment test(std::move(scenario), strategy);
  if (const std::optional<std::string> file = environment("IDEMSIM_REPLAY")) {
    if (std::optional<CheckResult> result = replay_if_ours(*file, test, strategy))
      return reported(std::move(*result));
    fmt::print(stderr,
               "idemsim: IDEMSIM_REPLAY is for another test than {} on {}, which runs as usual\n",
               printable(test.strategy.name), printable(test.scenario.name));
  }
  std::vector<std::string> notes;
  for (const std::filesystem::path& file : environment("IDEMSIM_SEED")
                                               ? std::vector<std::filesystem::path>()
                                               : regression_files(options)) {
    std::optional<CheckResult> result = replay_if_ours(file, test, strategy);
    if (!result) continue;
    if (result->verdict == Verdict::kViolated) return reported(std::move(*result));
    notes.push_back(fmt::format("Replayed {}: {}", file.string(),
                                (result->doubts.empty() ? result->notes : result->doubts).front()));
  }
  CheckResult result = search_as_asked(test, options);
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  if (const std::string out = environment("IDEMSIM_OUT").value_or(options.out); !out.empty())
    save_counterexamples(result, out);
  return reported(std::move(result));
}

}  // namespace idemsim
