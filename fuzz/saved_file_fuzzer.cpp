// Counterexample and shard files. What is accepted must replay, or conclude and print.
#include <cstdint>

#include "idemsim/harness/conclusion.hpp"
#include "idemsim/harness/counterexample.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/junit.hpp"
#include "idemsim/reports/result_file.hpp"
#include "run_briefly.hpp"

namespace {

using namespace idemsim;

void print(const CheckResult& result) {
  const ReplayCommand file_alone = [](const Violation& violation) { return violation.file; };
  const std::string all =
      to_text(result, file_alone) + to_junit(result, file_alone) + to_file_text(to_json(result));
  invariant(!all.empty(), "a result has a report");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    if (text.find("idemsim-result") != std::string_view::npos) {
      CheckResult shard = read_shard(text, "fuzz.json");
      conclude(shard);
      print(shard);
    } else if (const Counterexample saved = parse_counterexample(text, "fuzz.json");
               runs_briefly(saved.scenario)) {
      print(replay(Experiment(saved.scenario, strategy(saved.scenario.strategy)), saved));
    }
  } catch (const InputError& error) {
    invariant(error.what()[0] != '\0', "a refusal gives its cause");
  }
  return 0;
}
