// Turns a request into HTTP, as the scenario's [service] table says.
#pragma once

#include <string>

#include "idemsim/live/service/http.hpp"
#include "idemsim/live/service/run_tag.hpp"
#include "idemsim/models/request.hpp"
#include "idemsim/scenarios/scenario.hpp"

namespace idemsim::live {

// Values are escaped for the place they go to. Throws InputError if the result is not HTTP.
HttpMessage to_http(const Request& request, const ServiceOptions& options, const RunTag& tag);

}  // namespace idemsim::live
