// Fills the Mustache templates of assets/.
#pragma once

#include <string>
#include <string_view>

#include "idemsim/reports/typesetting.hpp"
#include "idemsim/sim/json.hpp"

namespace idemsim {

// The name's extension decides how values are escaped, so that users' text stays text. Every asset
// is a partial. Null and "" are false.
std::string render(std::string_view asset, const Json& view);

// For table.html and table.md.
Json table_view(const TextTable& table);

// JSON for a <script> element, which nothing in it can end.
std::string script_data(const Json& data);

}  // namespace idemsim
