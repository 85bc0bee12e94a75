#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace idemsim {

enum class Status : std::uint8_t {
  kDone,
  kDuplicate,  // A rejection, not a failure: "this was done already".
  kFailed,
  kRetryable,  // Busy, or a passing error. The only one that is not final.
};

std::string_view name_of(Status status);
// "done pay_1"
std::string to_text(Status status, std::string_view body);

class Response {
 public:
  Response(Status outcome, std::string text) : status(outcome), body(std::move(text)) {}

  static Response done(std::string body) { return {Status::kDone, std::move(body)}; }
  static Response duplicate(std::string body = "") { return {Status::kDuplicate, std::move(body)}; }
  static Response failed(std::string body) { return {Status::kFailed, std::move(body)}; }
  static Response retryable(std::string body) { return {Status::kRetryable, std::move(body)}; }
  static Response busy() { return retryable("busy"); }

  [[nodiscard]] bool final() const { return status != Status::kRetryable; }

  // One string that holds the status too, for a strategy that stores failures as well as successes.
  // A done response is its body.
  [[nodiscard]] std::string stored() const;
  static Response restore(std::string_view stored);

  Status status;
  std::string body;
};

}  // namespace idemsim
