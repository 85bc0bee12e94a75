#include "idemsim/harness/merge.hpp"

#include <map>

#include <fmt/format.h>

#include "idemsim/harness/conclusion.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/result_file.hpp"
#include "idemsim/scenarios/files.hpp"

namespace idemsim {
namespace {

// Empty if they are shards of one search.
std::string_view difference(const CheckResult& left, const CheckResult& right) {
  if (left.scenario != right.scenario) return "scenario";
  if (left.strategy != right.strategy) return "strategy";
  if (left.bounds.shard->count != right.bounds.shard->count) return "number of shards";
  if (left.bounds.seed != right.bounds.seed) return "seed";
  if (left.bounds.fingerprint != right.bounds.fingerprint)
    return "settings, size of search, or program";
  return "";
}

void refuse_missing(const std::map<std::uint32_t, std::string>& files, std::uint32_t count) {
  constexpr std::size_t kListedMax = 10;
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 1; index <= count && missing.size() < kListedMax; ++index) {
    if (!files.contains(static_cast<std::uint32_t>(index))) missing.push_back(index);
  }
  if (missing.empty()) return;
  throw InputError(fmt::format("{} of {} missing: {}{}", counted(count - files.size(), "shard"),
                               count, fmt::join(missing, ", "),
                               count - files.size() > kListedMax ? ", ..." : ""));
}

}  // namespace

CheckResult merge(const std::vector<std::string>& files) {
  std::optional<CheckResult> merged;
  std::map<std::uint32_t, std::string> file_of_shard;
  for (const std::string& file : files) {
    CheckResult shard = read_shard(read_file(file, kJsonBytesMax), file);
    if (const std::string_view differs = merged ? difference(*merged, shard) : "";
        !differs.empty()) {
      throw InputError(fmt::format("{} and {} are not shards of one search: they differ in {}",
                                   printable(files.front()), printable(file), differs));
    }
    const auto [earlier, fresh] = file_of_shard.emplace(shard.bounds.shard->index, file);
    if (!fresh) {
      throw InputError(fmt::format("shard {} is repeated, in {} and {}", earlier->first,
                                   printable(earlier->second), printable(file)));
    }
    if (!merged) {
      merged = std::move(shard);
      continue;
    }
    merged->tally += shard.tally;
    std::ranges::move(shard.candidates, std::back_inserter(merged->candidates));
  }
  if (!merged) throw InputError("there are no shards to merge");
  refuse_missing(file_of_shard, merged->bounds.shard->count);
  merged->bounds.shard.reset();
  conclude(*merged);
  return std::move(*merged);
}

}  // namespace idemsim
