#pragma once

#include <string>
#include <string_view>

namespace idemsim {

// Text for an element or a quoted attribute of XML, SVG or HTML. What XML cannot hold (most control
// characters, and bytes that are not UTF-8) becomes U+FFFD.
std::string escape_markup(std::string_view text);

}  // namespace idemsim
