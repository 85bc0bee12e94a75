// A payment gateway. An accepted charge is an effect that nothing undoes. Keys work as Stripe
// documents for its v1 API, except that keeping them for ever and replaying no errors are defaults.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "idemsim/models/gateway_client.hpp"
#include "idemsim/models/options.hpp"

namespace idemsim {

class Gateway final : public Endpoint {
 public:
  Gateway(Engine& engine, const GatewayOptions& options);

  // `key` lives until the run ends.
  GatewayCall& make_charge(const Request& request, std::uint32_t effect, std::string_view key);
  GatewayCall& make_query(const Request& request);

  void begin_run() override;
  void receive(Message& message) override;
  Time next_deadline() override;
  void on_deadline() override;

 private:
  // What the gateway answered, apart from what the network later did to the call.
  struct Answer {
    OperationId operation;
    Status status;
    std::string_view body;
  };

  Answer answer_charge(const GatewayCall& call);
  Answer charge(const GatewayCall& call);
  [[nodiscard]] Answer answer_query(const GatewayCall& call) const;
  bool fails(const GatewayCall& call, Point point);

  const GatewayOptions& options_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::string_view>, Answer> by_key_;
  struct Expiry {
    Time at;
    std::uint32_t effect;
    std::string_view key;
  };
  std::vector<Expiry> expiries_;
  std::size_t expired_ = 0;
  std::int64_t charges_ = 0;
};

}  // namespace idemsim
