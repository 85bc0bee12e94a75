#include "idemsim/harness/counterexample.hpp"

#include <fmt/core.h>

#include "idemsim/harness/version.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/story.hpp"
#include "idemsim/scenarios/document.hpp"
#include "idemsim/scenarios/files.hpp"

namespace idemsim {
namespace {

constexpr Format kCounterexampleFormat{"idemsim-counterexample", 1};

bool uses_effect_code(const Scenario& scenario) {
  return scenario.effect_code && scenario.effect_code->name == scenario.workload.effect;
}

}  // namespace

void Counterexample::take_code_from(const Scenario& original) {
  if (effect_is_code) scenario.effect_code = original.effect_code;
  for (const Property& own : original.properties) {
    if (own.test) scenario.properties.push_back(own);
  }
}

std::string write_counterexample(const Experiment& experiment, std::string_view property,
                                 const Episode& episode) {
  Json root = kCounterexampleFormat.header();
  root.update(Json{{"written_by", fmt::format("idemsim {}", version())},
                   {"property", property},
                   {"explanation", episode.explanation},
                   {"strategy", experiment.strategy.name}});
  write_plan(root, episode.plan);
  // Faults are listed in the order they fired, as their records are.
  auto fault = root["faults"].begin();
  for (const Record& record : episode.trace.records) {
    if (record.kind == Record::Kind::kFault && fault != root["faults"].end())
      (*fault++)["what"] = with_duration(record, record.detail);
  }
  root["effect_is_code"] = uses_effect_code(experiment.scenario);
  root["scenario"] = write_scenario(experiment.scenario);
  return to_file_text(root);
}

Counterexample parse_counterexample(std::string_view text, const std::string& file) {
  return reading(file, [&] {
    const Json root = kCounterexampleFormat.parse(text);
    Counterexample counterexample{
        .file = file,
        .property = root.at("property"),
        .scenario = read_scenario({.root = root.at("scenario"), .source = "scenario"}),
        .plan = read_plan(root),
        .effect_is_code = root.at("effect_is_code")};
    if (root.at("strategy") != counterexample.scenario.strategy) {
      throw InputError(
          "'strategy' and 'scenario.strategy.name' differ; to replay with another strategy, use "
          "--strategy");
    }
    for (const Json& fault : root.at("faults"))
      counterexample.fault_descriptions.push_back(fault.value("what", ""));
    const std::vector<OperationId>& operations = counterexample.plan.operations;
    if (!operations.empty() &&
        raw(operations.back()) >= counterexample.scenario.workload.operations) {
      throw InputError(fmt::format("its scenario has no operation {}", name_of(operations.back())));
    }
    return counterexample;
  });
}

Counterexample load_counterexample(const std::filesystem::path& path) {
  return parse_counterexample(read_file(path, kJsonBytesMax), path.string());
}

void save_counterexamples(CheckResult& result, const std::filesystem::path& folder) {
  const std::optional<Shard>& shard = result.bounds.shard;
  for (Violation& violation : result.violations) {
    const std::filesystem::path path =
        folder / fmt::format("{}.{}.{}{}.json", safe_file_name(result.scenario),
                             safe_file_name(result.strategy), safe_file_name(violation.property),
                             shard ? fmt::format(".shard-{}", shard->index) : "");
    write_file(path, violation.counterexample);
    violation.file = path.string();
  }
}

}  // namespace idemsim
