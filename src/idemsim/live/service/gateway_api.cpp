#include "idemsim/live/service/gateway_api.hpp"

#include <nlohmann/json.hpp>

namespace idemsim::live {

std::optional<GatewayRequest> read_gateway_request(const HttpMessage& http, const RunTag& tag) {
  const bool charges = http.method == "POST";
  if (http.target.substr(0, http.target.find('?')) != "/charges") return std::nullopt;
  if (!charges && http.method != "GET") return std::nullopt;
  // A body may hold the key too, which can be named after another operation.
  const std::string_view text = charges ? http.body : http.target;
  const std::size_t field = text.find("operation");
  auto about = field == std::string_view::npos ? std::nullopt : tag.find_in(text.substr(field));
  if (!about) about = tag.find_in(text);
  if (!about) return std::nullopt;
  return GatewayRequest{charges, *about,
                        tag.remove_from(std::string(http.header("Idempotency-Key")))};
}

HttpMessage gateway_response(const GatewayCall& answered) {
  const bool done = answered.status == Status::kDone;
  const unsigned refusal = !answered.charges ? 404 : answered.body == "declined" ? 402 : 422;
  return {.status = done                                 ? 200
                    : answered.status == Status::kFailed ? refusal
                                                         : 500,
          .body = nlohmann::json{{done ? "id" : "error", answered.body}}.dump()};
}

}  // namespace idemsim::live
