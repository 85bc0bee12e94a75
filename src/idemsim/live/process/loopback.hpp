#pragma once

#include <cstdint>

namespace idemsim::live {

// A port on 127.0.0.1 that nothing uses, for a child to bind.
std::uint16_t free_loopback_port();

}  // namespace idemsim::live
