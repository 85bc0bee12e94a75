// A payment gateway, as a server calls it. Charges are the business code's to make.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/models/request.hpp"
#include "idemsim/sim/awaiters.hpp"
#include "idemsim/sim/response.hpp"

namespace idemsim {

struct Cluster;

class GatewayCall final : public Call {
 public:
  explicit GatewayCall(const Request& what) : request(&what) {}

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::uint64_t signature() const override { return charges ? 11 : 12; }
  [[nodiscard]] std::uint64_t result_hash() const override { return hash_text(body) + raw(status); }
  Message* clone(Arena& arena) const override { return &arena.make<GatewayCall>(*this); }

  bool charges = false;  // Or else it asks for the status.
  std::uint32_t effect = 0;
  const Request* request;
  std::string_view key;  // Empty for a charge with none.

  // Done with a charge's id, or failed with the reason. A passing error is a Call::failure.
  Status status = Status::kRetryable;
  std::string_view body;
};

class [[nodiscard]] GatewayAwaiter : public CallAwaiter<GatewayAwaiter, GatewayCall> {
 public:
  explicit GatewayAwaiter(GatewayCall& call) : CallAwaiter(call) {}

  Response await_resume() const { return {call_->status, std::string(call_->body)}; }
};

class GatewayClient {
 public:
  explicit GatewayClient(Cluster& cluster) : cluster_(cluster) {}

  // Done with the id of the request's first charge, or failed if there is none yet. A charge that
  // is still on its way does not show.
  GatewayAwaiter status(const Request& request);

 private:
  Cluster& cluster_;
};

}  // namespace idemsim
