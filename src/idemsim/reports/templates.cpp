#include "idemsim/reports/templates.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "idemsim/reports/markup.hpp"
#include "idemsim/sim/embedded_file.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

std::span<const EmbeddedFile> report_asset_files();

namespace {

namespace mustache = kainjow::mustache;

// Both languages have a numeric code for any character, so all but the harmless ones get theirs.
std::string with_codes(const std::string& text, std::string_view harmless,
                       std::string_view prefix) {
  std::string escaped;
  for (const char c : printable(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain =
        std::isalnum(byte) != 0 || byte >= 0x80 || harmless.find(c) != std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("{}{};", prefix, byte);
  }
  return escaped;
}

std::string escape_for(std::string_view asset, const std::string& text) {
  if (asset.ends_with(".txt")) return printable(text);
  if (asset.ends_with(".md")) return with_codes(text, " -.,:;'()/%=+?", "&#");
  if (!asset.ends_with(".mmd")) return escape_markup(text);
  std::string escaped = with_codes(text, " -_.,:'()/=+?!*", "#");
  // Mermaid acts on these words even within a message.
  for (const std::string_view word : {"wrap:", "style", "classDef"})
    boost::replace_all(escaped, word,
                       fmt::format("#{};{}", static_cast<int>(word[0]), word.substr(1)));
  return escaped;
}

mustache::data to_data(const Json& value) {
  if (value.is_object()) {
    mustache::data object;
    for (auto member = value.begin(); member != value.end(); ++member)
      object.set(member.key(), to_data(*member));
    return object;
  }
  if (value.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const Json& item : value) list.push_back(to_data(item));
    return list;
  }
  if (value.is_number_integer()) return {std::to_string(value.get<std::int64_t>())};
  if (value.is_boolean() || value.is_null()) return {value == true};
  const auto& text = value.get_ref<const std::string&>();
  return text.empty() ? mustache::data(false) : mustache::data(text);
}

}  // namespace

std::string render(std::string_view asset, const Json& view) {
  mustache::data data = to_data(view);
  std::string source;
  for (const EmbeddedFile& file : report_asset_files()) {
    if (file.name == asset) source = file.contents;
    data.set(std::string(file.name),
             mustache::partial([&file] { return std::string(file.contents); }));
  }
  invariant(!source.empty(), "every template is embedded");
  mustache::mustache page(source);
  page.set_custom_escape([asset](const std::string& text) { return escape_for(asset, text); });
  std::string text = page.render(data);
  invariant(page.is_valid(), "every template is valid");
  return text;
}

Json table_view(const TextTable& table) {
  Json rows = Json::array();
  for (std::size_t i = 1; i < table.size(); ++i) rows.emplace_back()["cells"] = table[i];
  return {{"head", table.front()}, {"rows", std::move(rows)}};
}

std::string script_data(const Json& data) {
  return boost::replace_all_copy(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<",
                                 "\\u003c");
}

}  // namespace idemsim
