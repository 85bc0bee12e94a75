#include "idemsim/reports/json_files.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace idemsim {
namespace {

constexpr std::array<std::string_view, 4> kPointNames{"before", "request", "applied", "reply"};

Json write_fault(const Fault& fault) {
  Json item{{"kind", name_of(fault.kind)},
            {"actor", fault.actor_path},
            {"step", fault.step},
            {"at", kPointNames[raw(fault.point)]},
            {"choice", fault.choice}};
  if (fault.end) item["for"] = to_text(fault.end->after);
  return item;
}

Fault read_fault(const Json& item) {
  constexpr std::array<std::string_view, 7> kKeys{"kind",   "actor", "step", "at",
                                                  "choice", "for",   "what"};
  for (const auto& member : item.items()) {
    if (member.key() != kKeys[find_name("key of a fault,", member.key(), kKeys)]) {
      throw InputError(fmt::format("write the key {} in lower case", quoted_text(member.key())));
    }
  }
  const auto path = item.at("actor").get<std::string>();
  Fault fault{fault_kind_named(item.at("kind").get<std::string>()),
              id_of_path(path),
              static_cast<std::uint32_t>(count_at(item, "step", 0xffffffff)),
              static_cast<Point>(find_name("point", item.at("at").get<std::string>(), kPointNames)),
              static_cast<std::uint32_t>(count_at(item, "choice", 0xffffffff)),
              std::nullopt,
              path};
  if (item.contains("for"))
    fault.end = End{.after = parse_duration(item["for"].get<std::string>())};
  return fault;
}

}  // namespace

Json Format::parse(std::string_view text) const {
  constexpr int kDepthMax = 32;
  constexpr std::size_t kKeysMax = 1000;
  // An ordered object searches its keys for each new one, so their number needs a limit too.
  std::array<std::size_t, kDepthMax + 2> keys{};
  Json document = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    if (depth > kDepthMax)
      throw InputError(fmt::format("nested deeper than the limit of {}", kDepthMax));
    const auto level = static_cast<std::size_t>(depth);
    if (event == Json::parse_event_t::object_start) keys[level + 1] = 0;
    if (event == Json::parse_event_t::key && ++keys[level] > kKeysMax) {
      throw InputError(fmt::format("an object has more keys than the limit of {}", kKeysMax));
    }
    return true;
  });
  if (!document.is_object() || document.value("format", Json()) != name) {
    throw InputError(fmt::format(R"(not a file with "format": "{}")", name));
  }
  const std::uint64_t found = count_at(document, "version");
  if (found < 1 || found > static_cast<std::uint64_t>(version)) {
    throw InputError(
        fmt::format("its format has version {}, and this idemsim reads up to {}", found, version));
  }
  return document;
}

std::string to_file_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::uint64_t count_at(const Json& object, const char* key, std::uint64_t max) {
  const Json& value = object.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > max) {
    throw InputError(fmt::format("'{}' must be a whole number from 0 to {}", key, max));
  }
  return value.get<std::uint64_t>();
}

const Json& list_at(const Json& object, const char* key) {
  if (!object.at(key).is_array()) throw InputError(fmt::format("'{}' must be a list", key));
  return object.at(key);
}

void write_plan(Json& object, const Plan& plan) {
  object["seed"] = std::to_string(raw(plan.seed));
  object["operations"] = plan.operations.empty() ? Json("all") : Json::array();
  for (const OperationId operation : plan.operations)
    object["operations"].push_back(name_of(operation));
  object["faults"] = Json::array();
  for (const Fault& fault : plan.faults) object["faults"].push_back(write_fault(fault));
}

Plan read_plan(const Json& object) {
  constexpr std::size_t kFaultsMax = 1000;
  Plan plan{.seed = parse_seed(object.at("seed").get<std::string>())};
  if (list_at(object, "faults").size() > kFaultsMax)
    throw InputError("more faults than the limit of 1,000");
  for (const Json& item : object.at("faults")) plan.faults.push_back(read_fault(item));
  if (object.at("operations") == "all") return plan;
  for (const Json& name : list_at(object, "operations")) {
    const std::optional<OperationId> operation = operation_named(name.get<std::string>());
    if (!operation)
      throw InputError(quoted_text(name.get<std::string>()) +
                       " is not an operation such as 'order-1'");
    plan.operations.push_back(*operation);
  }
  if (plan.operations.empty()) throw InputError("'operations' is empty");
  std::ranges::sort(plan.operations);
  return plan;
}

}  // namespace idemsim
