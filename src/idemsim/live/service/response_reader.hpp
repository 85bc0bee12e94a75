// Turns a service's HTTP response into what properties compare, as the scenario's [service] table
// says.
#pragma once

#include "idemsim/live/service/http.hpp"
#include "idemsim/scenarios/scenario.hpp"
#include "idemsim/sim/response.hpp"

namespace idemsim::live {

// An exact code wins over a class. Throws InputError for an entry that is neither.
Status classify(unsigned code, const ServiceOptions& options);

// A JSON body loses its spacing, its order of fields and the ignored fields at any depth. The code
// is part of the body only for a response that is failed or retryable.
Response to_response(const HttpMessage& http, const ServiceOptions& options);

}  // namespace idemsim::live
