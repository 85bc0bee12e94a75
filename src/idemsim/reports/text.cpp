#include "idemsim/reports/text.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::string subject(const CheckResult& result) {
  return printable(result.strategy + " on " + result.scenario);
}

std::string violation_heading(const Violation& violation, const CheckResult& result) {
  const std::size_t faults = violation.episode.plan.faults.size();
  const std::string size =
      violation.rank.faults > faults
          ? fmt::format("shrunk from {} to {}", counted(violation.rank.faults, "fault"), faults)
          : counted(faults, "fault");
  return fmt::format("VIOLATED  {}  {} (seed {}, {})\n{}\n", printable(violation.property),
                     subject(result), raw(violation.episode.plan.seed), size,
                     violation.episode.explanation);
}

std::string replay_line(const Violation& violation, const ReplayCommand& replay_command) {
  return violation.file.empty() ? "" : fmt::format("Replay: {}\n", replay_command(violation));
}

std::string faults_fired(const CheckResult& result) {
  std::vector<std::string> counts;
  for (const FaultKind kind : result.bounds.faults.list()) {
    const std::uint64_t count = result.tally.exercised.faults[raw(kind)];
    if (count > 0) counts.push_back(fmt::format("{} {}", name_of(kind), with_commas(count)));
  }
  return counts.empty() ? "none" : fmt::format("{}", fmt::join(counts, ", "));
}

std::string what_was_searched(const CheckResult& result) {
  const Bounds& bounds = result.bounds;
  const Exercised& exercised = result.tally.exercised;
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:<12}{}\n", label, value);
  };
  row("Properties", printable(fmt::format("{}", fmt::join(bounds.properties, ", "))));
  row("World", fmt::format("{} of {} a run{}", counted(bounds.operations, "operation"),
                           printable(result.effect),
                           bounds.has_database ? "; the database is PostgreSQL" : ""));
  if (bounds.method == Bounds::Method::kExhaustive) {
    row("Kinds", to_text(bounds.faults));
    row("Moments",
        "a fault that lasts ends at its max, or just after any write, first read, timeout or "
        "expiry");
    row("Pile-ups", "of the retries that pile up and take the same step, the first two are tried");
    if (result.tally.merging != Merging::kNone)
      row("Merged", "of the plans that come to the same state, timing aside, the first goes on");
    row("Fixed", fmt::format("latencies and balancing, by seed {}", raw(bounds.seed)));
  }
  row("Fired", faults_fired(result));
  const bool met_every_site =
      !result.tally.stopped() && !bounds.is_partial() &&
      (bounds.method != Bounds::Method::kExhaustive || bounds.faults_max > 0);
  if (const FaultKinds idle = bounds.faults - exercised.kinds_with_sites;
      met_every_site && !idle.empty())
    row("No site for", to_text(idle));
  row("Exercised", fmt::format("{} ({} overlapping), {} expired under a holder",
                               counted(exercised.repeated_requests, "repeated request"),
                               with_commas(exercised.overlapping_requests),
                               counted(exercised.leases_expired_under_holder, "lease")));
  std::vector<std::string> reached(result.tally.reached.begin(), result.tally.reached.end());
  std::erase_if(reached, [&](const std::string& name) { return bounds.checks(name); });
  if (!reached.empty()) row("Reached", printable(fmt::format("{}", fmt::join(reached, ", "))));
  return text;
}

std::string live_text(const LiveOutcome& live) {
  std::string text = "\nOn real Redis and PostgreSQL servers:\n";
  for (const auto& [table, rows] : live.rows)
    text += fmt::format("  {} has {}\n", printable(table), counted(rows, "row"));
  if (live.difference.empty())
    return text + "The real outcome matches the simulated one, at every step.\n";
  return text + fmt::format("The real outcome DIFFERS from the simulated one: {}.\n",
                            printable(live.difference));
}

std::string violations_text(const CheckResult& result, const ReplayCommand& replay_command) {
  std::string text;
  for (auto violation = result.violations.begin(); violation != result.violations.end();
       ++violation) {
    if (!text.empty()) text += '\n';
    // A story that only carries an earlier one on is told from there.
    std::string_view story = violation->episode.story;
    const auto same_start =
        std::find_if(result.violations.begin(), violation, [&](const Violation& earlier) {
          return !earlier.episode.story.empty() && story.starts_with(earlier.episode.story);
        });
    text += violation_heading(*violation, result) + "\n";
    if (same_start != violation) {
      story.remove_prefix(same_start->episode.story.size());
      text += fmt::format("  (the story of {}{})\n", printable(same_start->property),
                          story.empty() ? "" : ", and then");
    }
    text += fmt::format("{}\n{}", story, replay_line(*violation, replay_command));
  }
  if (result.bounds.method == Bounds::Method::kReplay) return text;
  std::vector<std::string> counts;
  counts.reserve(result.violations.size());
  for (const Violation& violation : result.violations) {
    counts.push_back(fmt::format("{} in {}", printable(violation.property),
                                 with_commas(violation.violating_runs)));
  }
  text += fmt::format("\nSearched {}{}: {}.\n", searched_in_brief(result),
                      result.bounds.has_database ? ", on a model of PostgreSQL" : "",
                      fmt::join(counts, ", "));
  return result.was_thinned() ? text + why_unproved(result) + "\n" : text;
}

}  // namespace

std::string why_unproved(const CheckResult& result) {
  return fmt::format(
      "One fault already violates {}, so larger plans were thinned out. To prove another property, "
      "check it alone with --property.",
      printable(result.bounds.properties.front()));
}

std::string searched_in_brief(const CheckResult& result) {
  const Bounds& bounds = result.bounds;
  const std::string shard =
      bounds.shard ? fmt::format(", shard {}/{}", bounds.shard->index, bounds.shard->count) : "";
  if (bounds.method == Bounds::Method::kReplay)
    return fmt::format("the replay of seed {}", raw(bounds.seed));
  if (bounds.method == Bounds::Method::kRandom) {
    return fmt::format("{} from seed {}{}", counted(result.tally.runs, "run"), raw(bounds.seed),
                       shard);
  }
  const bool whole = !result.tally.stopped() && !bounds.shard && !result.was_thinned();
  return fmt::format("{}{} of at most {}{}", whole ? "all " : "",
                     counted(result.tally.runs, "plan"), counted(bounds.faults_max, "fault"),
                     shard);
}

std::string to_text(const Violation& violation, const CheckResult& result,
                    const ReplayCommand& replay_command) {
  return fmt::format("{}\n{}\n{}", violation_heading(violation, result), violation.episode.story,
                     replay_line(violation, replay_command));
}

std::string to_text(const CheckResult& result, const ReplayCommand& replay_command) {
  std::string text;
  if (!result.violations.empty()) {
    text = violations_text(result, replay_command);
  } else {
    text = fmt::format("{}  {}: no violation in {}\n",
                       result.verdict == Verdict::kHeld ? "HELD" : "INCONCLUSIVE", subject(result),
                       searched_in_brief(result));
  }
  for (const std::string& doubt : result.doubts) text += printable(doubt) + "\n";
  for (const std::string& note : result.notes) text += printable(note) + "\n";
  if (result.passing) text += "\n" + result.passing->story;
  if (result.live) text += live_text(*result.live);
  if (result.passing) return text;
  return !result.violations.empty() ? text : text + what_was_searched(result);
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("-_./=:,+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return fmt::format("'{}'", boost::replace_all_copy(std::string(text), "'", R"('\'')"));
}

}  // namespace idemsim
