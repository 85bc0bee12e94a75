#include "idemsim/sim/tally.hpp"

#include <algorithm>
#include <numeric>

namespace idemsim {
namespace {

bool would_keep(const PropertyTally& tally, const Rank& rank) {
  return tally.candidates.size() < PropertyTally::kCandidatesMax ||
         rank < tally.candidates.back().rank;
}

void keep_candidate(PropertyTally& tally, Candidate candidate) {
  std::vector<Candidate>& kept = tally.candidates;
  const auto place = std::ranges::upper_bound(kept, candidate.rank, {}, &Candidate::rank);
  kept.insert(place, std::move(candidate));
  if (kept.size() > PropertyTally::kCandidatesMax) kept.pop_back();
}

void count_runs(PropertyTally& tally, std::uint64_t runs, Position first) {
  tally.first = tally.runs == 0 ? first : std::min(tally.first, first);
  tally.runs += runs;
}

}  // namespace

void Tally::add(const RunResult& result, const Simulator& simulator, Seed seed, Position position) {
  ++runs;
  messages += result.messages;
  digest += mix(result.digest, raw(seed));
  exercised += result.exercised;
  defect |= result.defect;
  cut_short |= result.cut_short;
  for (const std::string_view condition : result.reached) {
    if (!reached.contains(condition)) reached.emplace(condition);
  }
  for (const Finding& finding : result.findings) {
    auto found = violated.find(finding.property);
    if (found == violated.end()) found = violated.emplace(finding.property, PropertyTally()).first;
    count_runs(found->second, 1, position);
    const auto& fired = result.exercised.faults;
    const Rank rank{std::accumulate(fired.begin(), fired.end(), std::size_t{0}), position};
    if (would_keep(found->second, rank))
      keep_candidate(found->second, {rank, Plan{seed, simulator.fired()}});
  }
}

Tally& Tally::operator+=(const Tally& other) {
  runs += other.runs;
  messages += other.messages;
  digest += other.digest;
  exercised += other.exercised;
  merging = std::max(merging, other.merging);
  stop_like(other);
  reached.insert(other.reached.begin(), other.reached.end());
  for (const auto& [group, count] : other.runs_by_group) runs_by_group[group] += count;
  for (const auto& [property, theirs] : other.violated) {
    PropertyTally& ours = violated[property];
    count_runs(ours, theirs.runs, theirs.first);
    for (const Candidate& candidate : theirs.candidates) {
      if (would_keep(ours, candidate.rank)) keep_candidate(ours, candidate);
    }
  }
  return *this;
}

void Tally::stop_like(const Tally& other) {
  defect |= other.defect;
  cut_short |= other.cut_short;
  interrupted |= other.interrupted;
}

std::uint64_t Tally::runs_until(Position position) const {
  std::uint64_t count = position.index + 1;
  for (const auto& [group, group_runs] : runs_by_group)
    count += group < position.group ? group_runs : 0;
  return count;
}

}  // namespace idemsim
