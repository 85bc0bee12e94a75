// A scenario file, and each of its lines as a duration, a rate and a --set. What is accepted must
// run, and must survive being saved.
#include <cstdint>

#include "idemsim/scenarios/document.hpp"
#include "idemsim/sim/search.hpp"
#include "run_briefly.hpp"

namespace {

using namespace idemsim;

template <class Action>
void unless_refused(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    invariant(error.what()[0] != '\0', "a refusal gives its cause");
  }
}

void save_and_run(const Scenario& world) {
  const Json saved = write_scenario(world);
  invariant(write_scenario(read_scenario({.root = saved})) == saved,
            "a scenario survives being saved");
  const Experiment experiment(world,
                              strategy(world.strategy.empty() ? "lock-cache" : world.strategy));
  if (runs_briefly(world))
    search_randomly(
        {experiment.simulators(), world.faults, world.workload.operations, Seed{1}, {}, 1}, 2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  unless_refused([&] { save_and_run(parse_scenario(text, "fuzz.toml")); });
  Scenario world;
  for (const std::string& line : split_list(text.substr(0, 200), '\n')) {
    const std::string value = line.substr(line.find('=') + 1);
    unless_refused([&] {
      const Duration duration = parse_duration(value);
      invariant(parse_duration(to_text(duration)) == duration, "a duration survives its text");
    });
    unless_refused([&] {
      const Ratio rate = parse_ratio(value);
      invariant(parse_ratio(to_text(rate)) == rate, "a rate survives its text");
    });
    unless_refused([&] { world.set(line.substr(0, line.find('=')), value); });
  }
  return 0;
}
