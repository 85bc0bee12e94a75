// A request on its way to a server, and then its response on the way back. Every kind of server
// node takes these, and calls accept() and respond().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/models/request.hpp"
#include "idemsim/sim/engine.hpp"
#include "idemsim/sim/response.hpp"

namespace idemsim {

class RequestMessage : public Message {
 public:
  enum class Purpose : std::uint8_t {
    kExecute,
    kIssueKey,  // For Strategy::issuer.
    kSend,      // From a producer to the broker.
    kConsume,   // From the broker to Strategy::handler.
    kEvent,     // From the broker to Strategy::consumer.
  };

  RequestMessage(Link over, const Actor& attempt, const Request& what, Purpose why)
      : Message(Type::kRequest, over), purpose(why), request(&what), actor(attempt) {
    site.actor = &actor;
  }

  // Counts the request as having reached a handler, and names that handler.
  Actor accept(Engine& engine) const;
  // Records a final response and sends it. `step` is the handler's, and `text` lives in the arena.
  void respond(Engine& engine, const Site& step, Status outcome, std::string_view text);
  // The handler died without responding.
  void abandon(Engine& engine) const;

  [[nodiscard]] std::string describe() const override;
  // Counts from 1.
  [[nodiscard]] std::uint32_t copy() const { return site.step + 1; }

  Purpose purpose;
  Status status = Status::kRetryable;
  const Request* request;
  std::string_view body;
  Actor actor;

 protected:
  ~RequestMessage() = default;

 private:
  [[nodiscard]] bool performs_operation() const {
    return purpose == Purpose::kExecute || purpose == Purpose::kConsume;
  }
};

}  // namespace idemsim
