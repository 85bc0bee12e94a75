#include "idemsim/harness/version.hpp"

namespace idemsim {

std::string_view version() { return IDEMSIM_VERSION; }

}  // namespace idemsim
