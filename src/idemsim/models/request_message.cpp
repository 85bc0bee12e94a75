#include "idemsim/models/request_message.hpp"

#include <fmt/core.h>

namespace idemsim {

Actor RequestMessage::accept(Engine& engine) const {
  static constexpr Label kCopy("copy");
  if (performs_operation()) engine.request_began(request->operation);
  return {site.actor, kCopy, copy()};
}

void RequestMessage::abandon(Engine& engine) const {
  if (performs_operation()) engine.request_ended(request->operation);
}

void RequestMessage::respond(Engine& engine, const Site& step, Status outcome,
                             std::string_view text) {
  status = outcome;
  body = text;
  if (purpose == Purpose::kConsume && status != Status::kRetryable) {
    // An acknowledgement has no body, and is the same for a message that was skipped as a repeat.
    if (status == Status::kDuplicate) status = Status::kDone;
    body = {};
  }
  abandon(engine);
  if (performs_operation() && status != Status::kRetryable) {
    engine.record_response(
        *to, *step.actor,
        {.operation = request->operation, .status = status, .body = body, .key = request->key});
  }
  site = step;
  engine.reply(*this);
}

std::string RequestMessage::describe() const {
  const bool from_broker = purpose == Purpose::kConsume || purpose == Purpose::kEvent;
  if (is_reply) {
    if (purpose == Purpose::kSend) return "SEND_OK";
    if (!from_broker) return to_text(status, body);
    return status == Status::kRetryable ? fmt::format("later ({})", body) : "ack";
  }
  if (purpose == Purpose::kIssueKey) return "get a key for " + request->operation_name;
  const std::string_view verb = from_broker                 ? "deliver"
                                : purpose == Purpose::kSend ? "send"
                                                            : "request";
  const std::string key =
      request->key == request->operation_name ? "" : " with key " + request->key;
  return fmt::format("{} {}{}", verb, request->operation_name, key);
}

}  // namespace idemsim
