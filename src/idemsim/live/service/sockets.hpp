// The loopback connections between idemsim and one process. Nothing here waits.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace idemsim::live {

// Never reused.
enum class ConnectionId : std::uint64_t {};

enum class Channel : std::uint8_t {
  kCaller,  // idemsim opens these, and the process opens the others.
  kRedis,
  kGateway,
};

class Sockets {
 public:
  // Gets no bytes, once, when the process has closed the connection.
  using Receiver = std::function<void(ConnectionId, Channel, std::string_view bytes)>;

  explicit Sockets(Receiver receiver);
  ~Sockets();

  // Returns the port.
  std::uint16_t listen(Channel channel);
  [[nodiscard]] bool accepts_connections(std::uint16_t port) const;
  ConnectionId connect(std::uint16_t port);
  // These do nothing to a connection that is gone.
  void send(ConnectionId id, std::string_view bytes);
  void close(ConnectionId id);
  void reset(ConnectionId id);

  // Accepts, reads and writes what it can. Returns whether there was anything.
  bool poll();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace idemsim::live
