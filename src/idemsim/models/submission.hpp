// One operation, or one further click on it, as its caller sends it and sends it again. A round is
// the caller's own attempts. When they are spent, the user may begin another.
//
// HTTP retries after a timeout or a retryable response, with backoff. Dubbo's failover cluster
// retries only timeouts, at once and on another provider. A RocketMQ producer's timeout spends its
// client's whole budget, so each attempt is the application's resend, with a new message id.
#pragma once

#include <cstdint>

#include "idemsim/models/callers.hpp"
#include "idemsim/models/request_message.hpp"

namespace idemsim {

// It lives in the arena.
class Submission {
 public:
  Submission(Callers& callers, Endpoint& node, const Actor& actor, bool leads)
      : callers_(callers), node_(node), actor_(actor), leads_(leads) {}

  void begin_round();
  static void on_response(Message& message);
  void on_dead_letter();
  void on_expiry();
  // Ends the user's wait, if there is one.
  void try_again_now();

 private:
  class Attempt;

  void send();
  const Request* keyed_request();
  [[nodiscard]] Endpoint& pick_server(const Actor& attempt) const;
  void click_again();
  void on_key(std::string_view key);
  void on_timeout();
  void retry(bool timed_out);
  void give_up();
  void end_round();
  void wait_as_user();
  [[nodiscard]] Duration time_to_next_try();
  // Runs `step` after `delay`, unless something else has happened to this submission by then.
  template <void (Submission::*step)()>
  void later(Duration delay);
  void on_user_wake();

  [[nodiscard]] Engine& engine() const { return callers_.engine_; }
  [[nodiscard]] const CallerOptions& options() const { return callers_.options_; }
  [[nodiscard]] OperationId operation() const { return actor_.operation; }

  Callers& callers_;
  Endpoint& node_;
  const Actor& actor_;
  const Request* request_ = nullptr;
  Duration backoff_{};
  Duration patience_{};
  std::uint32_t sent_ = 0;
  std::uint32_t attempts_left_ = 0;
  std::uint32_t ticket_ = 0;
  std::uint8_t calm_wakes_ = 0;
  bool leads_;
  bool first_round_ = true;
  bool in_round_ = false;
  bool waiting_ = false;
  bool clicked_ = false;
};

}  // namespace idemsim
