#include "idemsim/live/service/response_reader.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim::live {
namespace {

constexpr int kJsonDepthMax = 100;

// 2 for the code itself, 1 for its class, and 0 for another.
int closeness(const std::string& entry, unsigned code) {
  const bool is_class = entry.size() == 3 && same_name(entry.substr(1), "xx");
  const bool is_code = entry.size() == 3 && entry.find_first_not_of("0123456789") == entry.npos;
  if ((!is_class && !is_code) || entry[0] < '2' || entry[0] > '5') {
    throw InputError(
        fmt::format("service: {} is not a status such as \"409\" or \"5xx\"", quoted_text(entry)));
  }
  const std::string text = std::to_string(code);
  return entry == text ? 2 : is_class && entry[0] == text[0] ? 1 : 0;
}

std::string comparable(const std::string& body, const std::vector<std::string>& ignored) {
  using nlohmann::json;
  const auto keep = [&](int depth, json::parse_event_t event, const json& parsed) {
    if (depth > kJsonDepthMax) {
      throw InputError(fmt::format("a response is nested more than {} deep", kJsonDepthMax));
    }
    return event != json::parse_event_t::key ||
           std::ranges::find(ignored, parsed.get_ref<const std::string&>()) == ignored.end();
  };
  const json value = json::parse(body, keep, false);
  return value.is_discarded() ? body : value.dump();
}

}  // namespace

Status classify(unsigned code, const ServiceOptions& options) {
  Status status = Status::kFailed;
  int best = 0;
  // Of two equal entries the first wins, so that `duplicate = ["409"]` is enough.
  for (const auto& [candidate, entries] :
       {std::pair(Status::kDuplicate, &options.duplicate), std::pair(Status::kDone, &options.done),
        std::pair(Status::kRetryable, &options.retryable)}) {
    for (const std::string& entry : *entries) {
      if (closeness(entry, code) <= best) continue;
      best = closeness(entry, code);
      status = candidate;
    }
  }
  return status;
}

Response to_response(const HttpMessage& http, const ServiceOptions& options) {
  const Status status = classify(http.status, options);
  std::string body = comparable(http.body, options.ignore);
  if (status == Status::kDone || status == Status::kDuplicate) return {status, std::move(body)};
  return {status, fmt::format("{}{}{}", http.status, body.empty() ? "" : " ", body)};
}

}  // namespace idemsim::live
