#pragma once

#include <cstdint>
#include <string>

#include "idemsim/models/request.hpp"
#include "idemsim/sim/awaiters.hpp"

namespace idemsim {

struct Cluster;

class PublishCall final : public Call {
 public:
  explicit PublishCall(const Request& what) : request(&what) {}

  [[nodiscard]] std::string describe() const override {
    return is_reply ? "SEND_OK" : "publish " + request->operation_name;
  }
  [[nodiscard]] std::uint64_t signature() const override {
    return mix(13, raw(request->operation));
  }

  const Request* request;
};

class [[nodiscard]] PublishAwaiter : public CallAwaiter<PublishAwaiter, PublishCall> {
 public:
  explicit PublishAwaiter(PublishCall& call) : CallAwaiter(call) {}
  static void await_resume() {}
};

class BrokerClient {
 public:
  explicit BrokerClient(Cluster& cluster) : cluster_(cluster) {}

  // Strategy::consumer gets the request at least once, with `key` as its key if one is given.
  PublishAwaiter publish(const Request& request, std::string_view key = {});

 private:
  Cluster& cluster_;
};

}  // namespace idemsim
