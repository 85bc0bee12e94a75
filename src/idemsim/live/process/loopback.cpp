#include "idemsim/live/process/loopback.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "idemsim/live/process/descriptor.hpp"

namespace idemsim::live {

std::uint16_t free_loopback_port() {
  const Descriptor probe(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  checked(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  return ntohs(address.sin_port);
}

}  // namespace idemsim::live
