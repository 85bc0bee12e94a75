// One process of the user's service, in lock-step: give it one input or move its clock, then
// settle() returns all that it said in answer.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "idemsim/live/process/child_process.hpp"
#include "idemsim/live/process/process_clock.hpp"
#include "idemsim/live/service/http.hpp"
#include "idemsim/live/service/quiet.hpp"
#include "idemsim/live/service/resp.hpp"
#include "idemsim/live/service/service_command.hpp"
#include "idemsim/live/service/sockets.hpp"

namespace idemsim::live {

struct Output {
  ConnectionId connection;
  Channel channel;
  bool closed = false;   // The connection has ended, and there is no message.
  RedisCommand command;  // On Channel::kRedis.
  HttpMessage http;      // On the others.
};

class ServiceProcess {
 public:
  ServiceProcess(const ServiceCommand& command, std::uint64_t seed);

  ProcessClock& clock() { return clock_; }
  // As ProcessClock::advance. It comes before each input.
  bool advance(Duration elapsed, WallTime now) {
    probe_.expect_activity();
    return clock_.advance(elapsed, now);
  }
  void let_pass(Duration time) { advance(time, clock_.wall() + time); }
  Sockets& sockets() { return sockets_; }
  [[nodiscard]] const ChildProcess& child() const { return child_; }
  [[nodiscard]] bool listening() const { return sockets_.accepts_connections(port_); }
  // On a connection of its own.
  ConnectionId send_request(HttpMessage request);

  // Waits until the process is quiet. Throws InputError if it exits, stays busy or talks nonsense.
  std::vector<Output> settle();
  // Throws an InputError that ends with the process's own output.
  [[noreturn]] void fail(std::string_view problem) const { child_.fail(problem); }

 private:
  Environment environment(std::uint64_t seed);
  void receive(ConnectionId id, Channel channel, std::string_view bytes);
  void hear(Output output);
  void wait_for_quiet();

  std::chrono::seconds patience_;
  bool requested_ = false;
  std::map<ConnectionId, CommandReader> command_readers_;
  std::map<ConnectionId, HttpReader> http_readers_;
  std::vector<Output> outputs_;
  TempFolder folder_;
  ProcessClock clock_;
  Sockets sockets_;
  std::uint16_t port_ = 0;
  ChildProcess child_;
  QuietProbe probe_;
};

}  // namespace idemsim::live
