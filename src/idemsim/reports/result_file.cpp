#include "idemsim/reports/result_file.hpp"

#include <array>

#include <fmt/core.h>

#include "idemsim/reports/json_files.hpp"

namespace idemsim {
namespace {

constexpr Format kResultFormat{"idemsim-result", 1};
constexpr std::array<std::string_view, 3> kMethodNames{"random", "exhaustive", "replay"};
constexpr std::array<std::string_view, 3> kMergingNames{"none", "same-history", "same-step"};

std::string hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

std::uint64_t hex_at(const Json& object, const char* key) {
  const auto value = whole_number<std::uint64_t>(object.at(key).get<std::string>(), 16);
  if (!value) throw InputError(fmt::format("'{}' must be 16 hexadecimal digits", key));
  return *value;
}

std::uint32_t small_count_at(const Json& object, const char* key) {
  return static_cast<std::uint32_t>(count_at(object, key, 0xffffffff));
}

Json names_of(FaultKinds kinds) {
  Json names = Json::array();
  for (const FaultKind kind : kinds.list()) names.push_back(name_of(kind));
  return names;
}

Json write_position(Position position) {
  return {{"group", position.group}, {"index", position.index}};
}
Position read_position(const Json& object) {
  return {count_at(object, "group"), count_at(object, "index")};
}

Json write_bounds(const Bounds& bounds) {
  Json object{{"method", kMethodNames[raw(bounds.method)]},
              {"seed", std::to_string(raw(bounds.seed))},
              {"faults", names_of(bounds.faults)},
              {"operations", bounds.operations},
              {"properties", bounds.properties},
              {"conditions", bounds.conditions},
              {"database", bounds.has_database ? "PostgreSQL" : "none"}};
  if (bounds.method == Bounds::Method::kExhaustive) object["faults_max"] = bounds.faults_max;
  return object;
}

Bounds read_bounds(const Json& object) {
  Bounds bounds{.method = static_cast<Bounds::Method>(
                    find_name("method", object.at("method").get<std::string>(), kMethodNames)),
                .seed = parse_seed(object.at("seed").get<std::string>()),
                .faults = parse_fault_kinds(object.at("faults")),
                .operations = small_count_at(object, "operations"),
                .properties = object.at("properties"),
                .has_database = object.at("database") != "none",
                .conditions = object.at("conditions")};
  if (bounds.properties.empty()) throw InputError("it checks no property");
  if (bounds.method == Bounds::Method::kExhaustive)
    bounds.faults_max = small_count_at(object, "faults_max");
  return bounds;
}

Json write_exercised(const Tally& tally) {
  const Exercised& exercised = tally.exercised;
  Json faults = Json::object();
  for (const FaultInfo& fault : fault_catalogue())
    faults[std::string(fault.name)] = exercised.faults[raw(fault.kind)];
  return {{"faults", faults},
          {"kinds_with_sites", names_of(exercised.kinds_with_sites)},
          {"completed_operations", exercised.completed_operations},
          {"repeated_requests", exercised.repeated_requests},
          {"overlapping_requests", exercised.overlapping_requests},
          {"leases_expired_under_holder", exercised.leases_expired_under_holder},
          {"reached", tally.reached}};
}

void read_exercised(const Json& object, Tally& tally) {
  Exercised& exercised = tally.exercised;
  for (const auto& member : object.at("faults").items()) {
    exercised.faults[raw(fault_kind_named(member.key()))] =
        count_at(object.at("faults"), member.key().c_str());
  }
  exercised.kinds_with_sites = parse_fault_kinds(object.at("kinds_with_sites"));
  exercised.completed_operations = count_at(object, "completed_operations");
  exercised.repeated_requests = count_at(object, "repeated_requests");
  exercised.overlapping_requests = count_at(object, "overlapping_requests");
  exercised.leases_expired_under_holder = count_at(object, "leases_expired_under_holder");
  for (const Json& name : list_at(object, "reached")) tally.reached.insert(name.get<std::string>());
}

Json write_candidate(const Violation& candidate, const Tally& tally) {
  Json item = to_json(candidate);
  const PropertyTally& counts = tally.violated.at(candidate.property);
  item["violating_runs"] = counts.runs;
  item["first"] = write_position(counts.first);
  item["position"] = write_position(candidate.rank.position);
  item["operation_count"] = candidate.operations;
  item["counterexample"] = candidate.counterexample;
  return item;
}

void read_candidate(const Json& item, CheckResult& result) {
  Violation& candidate = result.candidates.emplace_back(
      Violation{.property = item.at("property"),
                .episode = {.plan = read_plan(item),
                            .explanation = item.at("explanation"),
                            .story = item.at("story")},
                .rank = {count_at(item, "shrunk_from"), read_position(item.at("position"))},
                .operations = small_count_at(item, "operation_count"),
                .counterexample = item.at("counterexample")});
  result.tally.violated[candidate.property] = {
      count_at(item, "violating_runs"), read_position(item.at("first")), {}};
}

Json write_shard(const CheckResult& result) {
  const Tally& tally = result.tally;
  Json shard{{"index", result.bounds.shard->index},
             {"count", result.bounds.shard->count},
             {"fingerprint", hex(result.bounds.fingerprint)},
             {"defect", tally.defect},
             {"cut_short", tally.cut_short},
             {"interrupted", tally.interrupted},
             {"groups", Json::array()},
             {"candidates", Json::array()},
             {"unconfirmed", Json::object()}};
  for (const auto& [group, runs] : tally.runs_by_group)
    shard["groups"].push_back({{"group", group}, {"runs", runs}});
  for (const Violation& candidate : result.candidates)
    shard["candidates"].push_back(write_candidate(candidate, tally));
  for (const auto& [property, counts] : tally.violated) {
    if (result.find(property) != nullptr) continue;
    shard["unconfirmed"][property] = {{"runs", counts.runs},
                                      {"first", write_position(counts.first)}};
  }
  return shard;
}

void read_shard_part(const Json& shard, CheckResult& result) {
  result.bounds.shard = Shard{small_count_at(shard, "index"), small_count_at(shard, "count")};
  if (result.bounds.shard->index < 1 || result.bounds.shard->index > result.bounds.shard->count) {
    throw InputError("its shard's index is not from 1 to the number of shards");
  }
  result.bounds.fingerprint = hex_at(shard, "fingerprint");
  result.tally.defect = shard.at("defect");
  result.tally.cut_short = shard.at("cut_short");
  result.tally.interrupted = shard.at("interrupted");
  for (const Json& item : list_at(shard, "groups"))
    result.tally.runs_by_group[count_at(item, "group")] = count_at(item, "runs");
  for (const Json& item : list_at(shard, "candidates")) read_candidate(item, result);
  for (const auto& member : shard.at("unconfirmed").items()) {
    result.tally.violated[member.key()] = {
        count_at(member.value(), "runs"), read_position(member.value().at("first")), {}};
  }
}

}  // namespace

Json to_json(const Violation& violation) {
  Json item{{"property", violation.property}};
  write_plan(item, violation.episode.plan);
  item["runs_to_find"] = violation.runs_to_find;
  item["violating_runs"] = violation.violating_runs;
  item["shrunk_from"] = violation.rank.faults;
  item["file"] = violation.file;
  item["explanation"] = violation.episode.explanation;
  item["story"] = violation.episode.story;
  return item;
}

Json to_json(const CheckResult& result) {
  Json root = kResultFormat.header();
  root.update(Json{{"verdict", name_of(result.verdict)},
                   {"scenario", result.scenario},
                   {"strategy", result.strategy},
                   {"effect", result.effect},
                   {"runs", result.tally.runs},
                   {"messages", result.tally.messages},
                   {"digest", hex(result.tally.digest)},
                   {"violations", Json::array()},
                   {"doubts", result.doubts},
                   {"notes", result.notes},
                   {"searched", write_bounds(result.bounds)},
                   {"exercised", write_exercised(result.tally)}});
  if (result.tally.merging != Merging::kNone)
    root["searched"]["merging"] = kMergingNames[raw(result.tally.merging)];
  for (const Violation& violation : result.violations)
    root["violations"].push_back(to_json(violation));
  if (const std::optional<LiveOutcome>& live = result.live) {
    root["live"] = {{"matches", live->difference.empty()},
                    {"difference", live->difference},
                    {"violated", live->violated},
                    {"rows", live->rows}};
  }
  if (result.bounds.shard) root["shard"] = write_shard(result);
  return root;
}

CheckResult read_shard(std::string_view text, const std::string& file) {
  return reading(file, [&] {
    const Json root = kResultFormat.parse(text);
    if (!root.contains("shard"))
      throw InputError("not the result of a shard; make it with check --shard I/N --json");
    CheckResult result{.scenario = root.at("scenario"),
                       .strategy = root.at("strategy"),
                       .effect = root.at("effect"),
                       .bounds = read_bounds(root.at("searched"))};
    result.tally.runs = count_at(root, "runs");
    result.tally.messages = count_at(root, "messages");
    result.tally.digest = hex_at(root, "digest");
    result.tally.merging = static_cast<Merging>(
        find_name("merging", root.at("searched").value("merging", "none"), kMergingNames));
    read_exercised(root.at("exercised"), result.tally);
    read_shard_part(root.at("shard"), result);
    if ((root.at("verdict") == "violated") == result.candidates.empty())
      throw InputError("its verdict and its violations disagree");
    return result;
  });
}

}  // namespace idemsim
