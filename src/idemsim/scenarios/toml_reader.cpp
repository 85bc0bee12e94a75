#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "idemsim/scenarios/document.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

constexpr int kDepthMax = 16;
// The parser recurses once for each part of a dotted key, and has no limit of its own on them.
constexpr std::ptrdiff_t kDotsMax = 5000;

Json convert(const toml::node& node, const std::string& path, int depth, Document& document) {
  document.lines.emplace(path, node.source().begin.line);
  if (depth > kDepthMax) {
    throw InputError(
        fmt::format("{}: nested deeper than the limit of {}", document.place_of(path), kDepthMax));
  }
  const std::string prefix = path.empty() ? "" : path + ".";
  if (const toml::table* table = node.as_table()) {
    Json object = Json::object();
    // Appending spares an ordered object its search for each key, and TOML has refused repeats.
    auto& members = object.get_ref<Json::object_t&>();
    members.reserve(table->size());
    for (const auto& [key, value] : *table) {
      members.Container::emplace_back(
          key.str(), convert(value, prefix + std::string(key.str()), depth + 1, document));
    }
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json list = Json::array();
    for (const toml::node& item : *array)
      list.push_back(convert(item, prefix + std::to_string(list.size() + 1), depth + 1, document));
    return list;
  }
  if (node.is_string()) return node.ref<std::string>();
  if (node.is_integer()) return node.ref<std::int64_t>();
  if (node.is_floating_point()) return node.ref<double>();
  if (node.is_boolean()) return node.ref<bool>();
  throw InputError(fmt::format(
      "{}: {}: no key takes a date or a time of day; write a duration such as \"1m30s\"",
      document.place_of(path), printable(path, 80)));
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && !text.empty(); --number)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

std::string Document::place_of(const std::string& path) const {
  const auto line = lines.find(path);
  return line == lines.end() || line->second == 0 ? source
                                                  : fmt::format("{}:{}", source, line->second);
}

Document parse_toml(std::string_view text, const std::string& source) {
  Document document{.source = printable(source)};
  if (std::ranges::count(text, '.') > kDotsMax) {
    throw InputError(
        fmt::format("{}: more dots than the limit of {}", document.source, with_commas(kDotsMax)));
  }
  try {
    document.root = convert(toml::parse(text), "", 0, document);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format(
        "{}:{}: not valid TOML (UTF-8, with text and durations in straight quotes): {}, in {}",
        document.source, line, printable(error.description()), quoted_text(line_of(text, line))));
  }
  return document;
}

Scenario parse_scenario(std::string_view toml, const std::string& file) {
  Document document = parse_toml(toml, file);
  if (document.root.empty()) throw InputError(document.source + ": the file has no keys");
  const auto is_name = [](const auto& item) { return same_name(item.first, "name"); };
  if (std::ranges::none_of(document.root.get_ref<Json::object_t&>(), is_name)) {
    document.root["name"] = std::filesystem::path(file).stem().string();
  }
  return read_scenario(document);
}

}  // namespace idemsim
