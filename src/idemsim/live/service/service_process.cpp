#include "idemsim/live/service/service_process.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <thread>

#include <fmt/core.h>

#include "idemsim/live/process/loopback.hpp"
#include "idemsim/sim/embedded_file.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim {
std::span<const EmbeddedFile> node_preload_files();
}

namespace idemsim::live {
namespace {

// A JVM computes for a long time while it starts.
constexpr int kStartPatienceFactor = 12;
// So many reads of a clock that stands still mean that the process waits for it to move.
constexpr std::uint64_t kSpinReads = 2'000'000;
constexpr std::uint64_t kSpinReadsPerTick = 10'000;

// `ours`, then what the user has set.
std::string before_own(const char* variable, const std::string& ours, char separator) {
  const char* own = std::getenv(variable);
  return own == nullptr ? ours : ours + separator + own;
}

}  // namespace

ServiceProcess::ServiceProcess(const ServiceCommand& command, std::uint64_t seed)
    : patience_(command.patience),
      clock_(folder_),
      sockets_([this](auto... arguments) { receive(arguments...); }),
      child_({.arguments = {"/bin/sh", "-c", command.text},
              .environment = environment(seed),
              .name = fmt::format("the service '{}'", command.text)},
             folder_),
      probe_(child_) {}

Environment ServiceProcess::environment(std::uint64_t seed) {
  clock_.seed_randomness(seed);
  const EmbeddedFile& script = node_preload_files().front();
  const std::string preload = folder_.write(script.name, script.contents);
  const std::string folder = folder_.path();

  Environment variables = clock_.environment();
  variables["REDIS_URL"] = fmt::format("redis://127.0.0.1:{}", sockets_.listen(Channel::kRedis));
  variables["GATEWAY_URL"] = fmt::format("http://127.0.0.1:{}", sockets_.listen(Channel::kGateway));
  port_ = free_loopback_port();
  variables["PORT"] = std::to_string(port_);
  variables["HOST"] = "127.0.0.1";
  variables["TMPDIR"] = folder;
  variables["PYTHONUNBUFFERED"] = "1";
  for (const char* name : {"NO_PROXY", "no_proxy"}) {
    variables[name] = before_own(name, "127.0.0.1", ',');
  }
  // Fewer threads are fewer to watch, and finish their jobs in one order.
  variables["UV_THREADPOOL_SIZE"] = "1";
  variables["NODE_OPTIONS"] =
      before_own("NODE_OPTIONS", fmt::format("--v8-pool-size=1 --require \"{}\"", preload), ' ');
  // A JVM that is killed leaves these files behind.
  variables["JAVA_TOOL_OPTIONS"] = before_own(
      "JAVA_TOOL_OPTIONS", fmt::format("-XX:-UsePerfData -Djava.io.tmpdir=\"{}\"", folder), ' ');
  return variables;
}

ConnectionId ServiceProcess::send_request(HttpMessage request) {
  request.headers.emplace(request.headers.begin(), "Host", fmt::format("127.0.0.1:{}", port_));
  request.keep_alive = false;
  requested_ = true;
  const ConnectionId id = sockets_.connect(port_);
  sockets_.send(id, encode(request));
  return id;
}

void ServiceProcess::receive(ConnectionId id, Channel channel, std::string_view bytes) {
  try {
    if (channel == Channel::kRedis) {
      CommandReader& reader = command_readers_[id];
      reader.feed(bytes);
      while (auto command = reader.next()) {
        hear({id, channel, false, std::move(*command)});
      }
    } else {
      using enum HttpReader::Of;
      HttpReader& reader =
          http_readers_.try_emplace(id, channel == Channel::kCaller ? kResponses : kRequests)
              .first->second;
      reader.feed(bytes);
      while (auto message = reader.next()) {
        hear({id, channel, false, {}, std::move(*message)});
      }
    }
  } catch (const InputError& error) {
    fail(fmt::format("sent what idemsim cannot read: {}", error.what()));
  }
  if (bytes.empty()) hear({id, channel, true});
}

// In the order of channels, since the order in which sockets are read is an accident. A response
// comes first: a call that it did not wait for can die with the process.
void ServiceProcess::hear(Output output) {
  const auto place = std::ranges::upper_bound(outputs_, output.channel, {}, &Output::channel);
  outputs_.insert(place, std::move(output));
}

std::vector<Output> ServiceProcess::settle() {
  sockets_.poll();
  do {
    wait_for_quiet();
  } while (sockets_.poll());
  return std::exchange(outputs_, {});
}

void ServiceProcess::wait_for_quiet() {
  const auto start = std::chrono::steady_clock::now();
  const auto worked_before = probe_.processor_time();
  const auto patience = requested_ ? patience_ : patience_ * kStartPatienceFactor;
  std::uint64_t spinning_at = clock_.reads() + kSpinReads;
  while (true) {
    if (!probe_.surely_busy()) {
      const bool spoke = sockets_.poll();
      if (probe_.quiet()) return;
      if (spoke) continue;
    }
    if (const auto status = child_.exit_status())
      fail(fmt::format("exited with status {}", *status));
    const auto waited = std::chrono::steady_clock::now() - start;
    // A crowded machine gets longer.
    if (waited > patience &&
        (probe_.processor_time() - worked_before > patience || waited > 10 * patience)) {
      fail(fmt::format("hangs: it was busy for {}s without a break", patience.count()));
    }
    if (clock_.reads() > spinning_at) {
      clock_.set(clock_.wall() + Duration{1});
      spinning_at = clock_.reads() + kSpinReadsPerTick;
    }
    // Most steps take less time than going to sleep and waking does.
    if (waited < Duration{2}) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 4, Duration{2}));
    }
  }
}

}  // namespace idemsim::live
