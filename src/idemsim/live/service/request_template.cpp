#include "idemsim/live/service/request_template.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

struct Placeholder {
  std::string_view name;
  std::string value;
};

using Escape = std::string (*)(const std::string&);

std::string as_it_is(const std::string& text) { return text; }

std::string for_json(const std::string& text) {
  const std::string quoted =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

std::string for_url(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || c == '-' || c == '.' || c == '_';
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

// Version 4, since that is what services check for.
std::string uuid_for(const std::string& key) {
  boost::uuids::uuid id = boost::uuids::name_generator_sha1(boost::uuids::ns::url())(key);
  id.data[6] = (id.data[6] & 0x0f) | 0x40;
  return to_string(id);
}

// Braces around anything but one word are JSON's own.
std::string fill(std::string_view text, std::span<const Placeholder> values, Escape escape) {
  std::string filled;
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const auto close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", open + 1);
    const bool is_placeholder = close > open + 1 && close < text.size() && text[close] == '}';
    filled += text.substr(0, is_placeholder ? open : open + 1);
    if (is_placeholder) {
      const std::string_view name = text.substr(open + 1, close - open - 1);
      filled += escape(find_named("placeholder", name, values).value);
    }
    text.remove_prefix(is_placeholder ? close + 1 : open + 1);
  }
  return filled += text;
}

// `forbidden` are besides control characters.
std::string valid(std::string_view field, std::string text, std::string_view forbidden) {
  const auto is_bad = [&](char c) {
    return std::iscntrl(static_cast<unsigned char>(c)) != 0 || forbidden.find(c) != forbidden.npos;
  };
  constexpr std::size_t kLengthMax = 8 << 10;
  if (text.empty() || text.size() > kLengthMax || std::ranges::any_of(text, is_bad)) {
    throw InputError(
        fmt::format("service.{}: HTTP does not allow {} there", field, quoted_text(text)));
  }
  return text;
}

}  // namespace

HttpMessage to_http(const Request& request, const ServiceOptions& options, const RunTag& tag) {
  const std::string key = tag.add_to(request.key);
  const std::array values{Placeholder{"key", key},
                          Placeholder{"uuid", uuid_for(key)},
                          Placeholder{"operation", tag.add_to(request.operation_name)},
                          Placeholder{"order", tag.add_to(request.order)},
                          Placeholder{"user", request.user},
                          Placeholder{"amount", std::to_string(request.amount)},
                          Placeholder{"payload", tag.add_to(request.payload)}};
  if (!options.path.starts_with('/')) throw InputError("service.path: it must begin with '/'");

  HttpMessage http{.method = valid("method", options.method, " "),
                   .target = valid("path", fill(options.path, values, for_url), " ")};
  for (const auto& [name, value] : options.headers) {
    http.headers.emplace_back(valid("headers", name, " :"),
                              valid("headers", fill(value, values, as_it_is), ""));
  }
  if (http.header("Content-Type").empty())
    http.headers.emplace_back("Content-Type", "application/json");
  const std::string_view type = http.header("Content-Type");
  const auto type_has = [&](std::string_view word) { return type.find(word) != type.npos; };
  http.body = fill(options.body, values,
                   type_has("json")         ? for_json
                   : type_has("urlencoded") ? for_url
                                            : as_it_is);
  return http;
}

}  // namespace idemsim::live
