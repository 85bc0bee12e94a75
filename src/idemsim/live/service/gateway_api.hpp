// The gateway as a service sees it.
//
//   POST /charges            200 {"id":"ch_1"}; 402 if declined; 422 if the key was another's
//   GET /charges?order=NAME  200 with the first charge's id, or 404
#pragma once

#include <optional>
#include <string>

#include "idemsim/live/service/http.hpp"
#include "idemsim/live/service/run_tag.hpp"
#include "idemsim/models/gateway_client.hpp"

namespace idemsim::live {

struct GatewayRequest {
  bool charges;  // Or else it asks for the status.
  RunTag::Mention about;
  std::string key;
};

// Nothing for another route, or if no operation is named.
std::optional<GatewayRequest> read_gateway_request(const HttpMessage& http, const RunTag& tag);
HttpMessage gateway_response(const GatewayCall& answered);

}  // namespace idemsim::live
