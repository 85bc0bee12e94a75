// Applies a document's keys to a scenario. No key is ever ignored.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "idemsim/scenarios/document.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// An InputError that already says where.
class PlacedError : public InputError {
 public:
  using InputError::InputError;
};

std::string child_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}

class DocumentReader {
 public:
  DocumentReader(const Document& document, Scenario& scenario, bool whole_file)
      : document_(document),
        scenario_(scenario),
        fields_(fields_of(scenario)),
        whole_file_(whole_file) {}

  void read() {
    read_table(document_.root, "", "");
    const bool defines_effect = seen_.contains("effect.steps");
    if (defines_effect && !seen_.contains("workload.effect"))
      scenario_.workload.effect = kCustomEffect;
  }

 private:
  // Runs `action`, and gives any InputError the place of `typed`, the path as the user wrote it.
  template <class Action>
  void at(const std::string& typed, Action action) const {
    try {
      action();
    } catch (const PlacedError&) {
      throw;
    } catch (const InputError& error) {
      throw PlacedError(
          fmt::format("{}: {}: {}", document_.place_of(typed), printable(typed, 80), error.what()));
    }
  }

  // The keys that may stand directly under `path`.
  [[nodiscard]] std::vector<std::string_view> keys_under(const std::string& path) const {
    const std::string prefix = path.empty() ? "" : path + ".";
    std::vector<std::string_view> keys;
    if (path.empty()) keys = {"version", "properties"};
    if (path == "effect") keys = {"steps"};
    for (const Field& field : fields_) {
      if (!field.name.starts_with(prefix)) continue;
      const std::string_view rest = std::string_view(field.name).substr(prefix.size());
      const std::string_view key = rest.substr(0, rest.find('.'));
      if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
    return keys;
  }

  [[nodiscard]] std::string known_key(const std::string& path, const std::string& key) const {
    const std::vector<std::string_view> keys = keys_under(path);
    const auto is_key = [&](std::string_view each) { return same_name(each, key); };
    const auto elsewhere = std::ranges::find_if(fields_, [&](const Field& field) {
      return !field.name.starts_with("faults.") &&
             is_key(field.name.substr(field.name.rfind('.') + 1));
    });
    if (std::ranges::none_of(keys, is_key) && elsewhere != fields_.end()) {
      throw InputError(fmt::format("unknown key {} here; did you mean '{}'?", quoted_text(key),
                                   elsewhere->name));
    }
    return std::string(keys[find_name(path == "faults" ? "fault" : "key", key, keys)]);
  }

  void read_table(const Json& table, const std::string& path, const std::string& typed) {
    for (const auto& [key, value] : table.get_ref<const Json::object_t&>()) {
      const std::string typed_child = child_path(typed, key);
      at(typed_child, [&, &key = key, &value = value] {
        if (path == "strategy" && !same_name(key, "name"))
          return read_setting(key, value, typed_child);
        const std::string child = child_path(path, known_key(path, key));
        if (!seen_.insert(child).second)
          throw InputError(fmt::format("'{}' is given twice, in two spellings", child));
        scenario_.places[child] = document_.place_of(typed_child);
        read_key(value, child, typed_child);
      });
    }
  }

  void read_key(const Json& value, const std::string& path, const std::string& typed) {
    if (path == "version") return read_version(value);
    if (path == "properties")
      return read_list(value, typed, scenario_.properties, &DocumentReader::read_property);
    if (path == "effect.steps")
      return read_list(value, typed, scenario_.effect_definition.steps, &DocumentReader::read_step);
    if (const Field* field = field_at(path)) return field->read(value);
    if (path == "faults") return read_faults(value, typed);
    if (path.starts_with("faults.")) return read_fault(value, path, typed);
    if (value.is_object()) return read_table(value, path, typed);
    if (path == "strategy") return field_at("strategy.name")->read(value);
    if (path != "cluster.latency")
      throw InputError(
          fmt::format("expected a table, with keys such as '{}.{}'", path, keys_under(path)[0]));
    field_at("cluster.latency.min")->read(value);
    field_at("cluster.latency.max")->read(value);
  }

  [[nodiscard]] const Field* field_at(std::string_view path) const {
    const auto found = std::ranges::find(fields_, path, &Field::name);
    return found == fields_.end() ? nullptr : &*found;
  }

  static void read_version(const Json& value) {
    const std::int64_t version = parse_integer(scalar_text(value));
    if (version != kScenarioVersion) {
      throw InputError(fmt::format("this idemsim reads scenarios of version {}, not {}",
                                   kScenarioVersion, version));
    }
  }

  // In a file, those listed are the only ones on.
  void read_faults(const Json& value, const std::string& typed) {
    if (whole_file_ || !value.is_object()) scenario_.faults.enable_only({});
    if (value.is_object()) return read_table(value, "faults", typed);
    std::vector<std::string> names;
    Field{"faults", &names}.read(value);
    scenario_.faults.enable_only(parse_fault_kinds(names));
  }

  void read_fault(const Json& value, const std::string& path, const std::string& typed) {
    FaultSpec& spec = scenario_.faults[fault_kind_named(path.substr(path.find('.') + 1))];
    spec.on = true;
    if (value.is_object()) return read_table(value, path, typed);
    const std::string text = scalar_text(value);
    if (text.find_first_of("0123456789") == std::string::npos) {
      spec.on = parse_boolean(text);
    } else {
      field_at(path + ".rate")->read(value);
    }
  }

  void read_setting(const std::string& key, const Json& value, const std::string& typed) {
    const auto is_same = [&](const SettingOverride& other) { return same_name(other.name, key); };
    if (std::erase_if(scenario_.strategy_settings, is_same) > 0 && whole_file_) {
      throw InputError("the setting is given twice, in two spellings");
    }
    constexpr std::size_t kSettingsMax = 100;
    if (scenario_.strategy_settings.size() == kSettingsMax)
      throw InputError("more than the limit of 100 settings");
    scenario_.strategy_settings.push_back(
        {key, scalar_text(value), document_.place_of(typed), whole_file_});
  }

  template <class T>
  void read_list(const Json& value, const std::string& typed, std::vector<T>& list,
                 T (DocumentReader::*read_item)(const Json&, const std::string&) const) {
    constexpr std::size_t kItemsMax = 100;
    if (!value.is_array())
      throw InputError(fmt::format("expected a list of tables, each opened by [[{}]]", typed));
    if (value.size() > kItemsMax) throw InputError("more than the limit of 100 entries");
    list.clear();
    for (const Json& item : value) {
      const std::string typed_item = child_path(typed, std::to_string(list.size() + 1));
      at(typed_item, [&] { list.push_back((this->*read_item)(item, typed_item)); });
    }
  }

  void read_item_fields(const Json& item, const std::string& typed,
                        const std::vector<Field>& fields) const {
    if (!item.is_object()) throw InputError("expected a table");
    for (const auto& member : item.items()) {
      at(child_path(typed, member.key()),
         [&] { find_named("key", member.key(), fields).read(member.value()); });
    }
  }

  [[nodiscard]] EffectStep read_step(const Json& item, const std::string& typed) const {
    EffectStep step;
    read_item_fields(item, typed, fields_of(step));
    if (step.sql.empty() == step.gateway.empty())
      throw InputError("a step needs either 'sql' or 'gateway'");
    if (step.gateway.empty()) return step;
    constexpr std::array<std::string_view, 2> kCalls{"plain", "keyed"};
    step.gateway = kCalls[find_name("kind of gateway call", step.gateway, kCalls)];
    if (step.name.empty()) throw InputError("a gateway step is an effect, and needs a 'name'");
    return step;
  }

  [[nodiscard]] Property read_property(const Json& item, const std::string& typed) const {
    Property property;
    std::string sometimes;
    read_item_fields(item, typed,
                     {{"name", &property.name},
                      {"always", &property.query},
                      {"sometimes", &sometimes},
                      {"equals", &property.equals}});
    if (property.name.empty()) throw InputError("a property needs a 'name'");
    if (property.query.empty() == sometimes.empty())
      throw InputError("a property needs a query in either 'always' or 'sometimes'");
    if (!sometimes.empty()) {
      property.kind = Property::Kind::kSometimes;
      property.query = sometimes;
    }
    return property;
  }

  const Document& document_;
  Scenario& scenario_;
  std::vector<Field> fields_;
  bool whole_file_;
  std::set<std::string> seen_;
};

}  // namespace

Scenario read_scenario(const Document& document) {
  if (!document.root.is_object())
    throw InputError(document.source + ": the scenario is not a table");
  Scenario scenario;
  DocumentReader(document, scenario, true).read();
  return scenario;
}

Scenario& Scenario::set(std::string_view path, std::string_view value, std::string_view source) {
  Document document{.root = value, .source = std::string(source)};
  const std::vector<std::string> keys = split_list(path, '.');
  if (keys.empty() || keys.size() > 8)
    throw InputError(
        fmt::format("{}: {} is not a key such as 'strategy.lease'", source, quoted_text(path)));
  // Tables, lists and quoted text are as in TOML. A service's body and headers have braces of their
  // own.
  const bool structured =
      value.starts_with('{') || value.starts_with('[') || value.starts_with('"');
  const bool is_template = same_name(path, "service.body") ||
                           (value.starts_with('{') && keys.size() == 3 &&
                            same_name(keys[0], "service") && same_name(keys[1], "headers"));
  if (structured && !is_template) {
    document.root = parse_toml(fmt::format("value = {}", value), document.source).root["value"];
  }
  for (std::size_t i = keys.size(); i > 0; --i)
    document.root = Json::object({{keys[i - 1], std::move(document.root)}});
  DocumentReader(document, *this, false).read();
  return *this;
}

}  // namespace idemsim
