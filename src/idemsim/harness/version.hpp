#pragma once

#include <string_view>

namespace idemsim {

std::string_view version();

}  // namespace idemsim
