#include "idemsim/models/submission.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace idemsim {
namespace {

using namespace std::chrono_literals;

constexpr Label kAttempt("attempt");
constexpr std::uint32_t kTimeoutAction = 100;

// Purposes of draws, apart from those of message latencies, which count up from 0.
constexpr std::uint64_t kServerDraw = 1ULL << 62;
constexpr std::uint64_t kWaitDraw = 1ULL << 61;

}  // namespace

class Submission::Attempt final : public RequestMessage {
 public:
  Attempt(Submission& sender, const Actor& attempt, const Request& what, Purpose why)
      : RequestMessage(Link::kLossy, attempt, what, why),
        ticket(sender.ticket_),
        submission(&sender) {}

  Message* clone(Arena& arena) const override {
    auto& again = arena.make<Attempt>(*this);
    ++again.site.step;
    return &again;
  }

  std::uint32_t ticket;
  Submission* submission;
};

template <void (Submission::*step)()>
void Submission::later(Duration delay) {
  engine().after(delay, [this, ticket = ticket_] {
    if (ticket != ticket_) return;
    ++ticket_;
    (this->*step)();
  });
}

void Submission::begin_round() {
  in_round_ = true;
  attempts_left_ = callers_.attempts_;
  backoff_ = options().backoff;
  send();
}

void Submission::send() {
  using enum RequestMessage::Purpose;
  --attempts_left_;
  const Request* request = keyed_request();
  const RequestMessage::Purpose purpose = request == nullptr                        ? kIssueKey
                                          : options().kind == CallerKind::kRocketMq ? kSend
                                                                                    : kExecute;
  auto& attempt = engine().arena.make<Attempt>(
      *this, Actor(&actor_, kAttempt, ++sent_),
      request != nullptr ? *request : callers_.cluster_.operations[operation()].request, purpose);
  attempt.site.situation = attempt.site.action = raw(purpose) + 1U;
  attempt.from = &node_;
  attempt.to = purpose == kSend ? callers_.cluster_.broker : &pick_server(attempt.actor);
  engine().send(attempt);
  later<&Submission::on_timeout>(callers_.timeout_);
  if (options().kind == CallerKind::kDoubleClick && request != nullptr && leads_ && !clicked_)
    click_again();
}

// Null if the strategy must first issue a key.
const Request* Submission::keyed_request() {
  Operations& operations = callers_.cluster_.operations;
  const Operation& own = operations[operation()];
  const bool issued = static_cast<bool>(callers_.cluster_.strategy.issuer);
  if (options().keys == KeyPolicy::kRegenerate || options().keys == KeyPolicy::kMessageId) {
    if (issued) return std::exchange(request_, nullptr);
    const std::uint32_t serial = ++callers_.progress_[raw(operation())].keys_made;
    return &operations.with_key(operation(), fmt::format("{}.{}", own.request.key, serial),
                                own.request.over_http);
  }
  if (!issued) return &own.request;
  const Request* shared = callers_.progress_[raw(own.key_owner)].issued;
  if (shared != nullptr && request_ == nullptr)
    request_ = &operations.with_key(operation(), shared->key, own.request.over_http);
  return request_;
}

void Submission::on_key(std::string_view key) {
  const Operation& own = callers_.cluster_.operations[operation()];
  const Request& request =
      callers_.cluster_.operations.with_key(operation(), key, own.request.over_http);
  const Request*& shared = callers_.progress_[raw(own.key_owner)].issued;
  if (options().keys == KeyPolicy::kRegenerate) {
    request_ = &request;
  } else if (shared == nullptr) {
    shared = &request;
  }
  // Fetching a key is not one of the operation's attempts.
  ++attempts_left_;
  send();
}

Endpoint& Submission::pick_server(const Actor& attempt) const {
  const std::vector<Endpoint*>& servers = callers_.cluster_.servers;
  const auto count = static_cast<std::uint32_t>(servers.size());
  const Balancer balancer =
      options().kind == CallerKind::kDubbo ? Balancer::kRoundRobin : options().balancer;
  if (balancer == Balancer::kRandom)
    return *servers[engine().random(attempt.id, kServerDraw).below(count)];
  const std::uint32_t first = engine().random(actor_.id, kServerDraw).below(count);
  return *servers[balancer == Balancer::kSticky ? first : (first + sent_) % count];
}

void Submission::click_again() {
  static constexpr Label kClick("click");
  clicked_ = true;
  Duration delay{};
  for (std::uint32_t click = 2; click <= options().clicks; ++click) {
    const Actor& actor = engine().arena.make<Actor>(&actor_, kClick, click);
    delay += engine().random(actor.id, kWaitDraw).between(0ms, options().click_gap);
    engine()
        .arena.make<Submission>(callers_, node_, actor, false)
        .later<&Submission::begin_round>(delay);
  }
}

void Submission::on_response(Message& message) {
  const auto& response = static_cast<const Attempt&>(message);
  Submission& self = *response.submission;
  if (response.ticket != self.ticket_) return;
  ++self.ticket_;
  if (response.purpose == RequestMessage::Purpose::kIssueKey) {
    return response.status == Status::kDone ? self.on_key(response.body) : self.retry(false);
  }
  if (response.status == Status::kRetryable) return self.retry(false);
  if (response.purpose == RequestMessage::Purpose::kExecute)
    self.callers_.answered(self.operation());
  self.end_round();
}

void Submission::on_timeout() {
  if (engine().tracing()) engine().record(Record::Kind::kDeadline, node_, &actor_, "timed out");
  const Actor attempt(&actor_, kAttempt, sent_);
  if (StateKeys* states = engine().states()) states->caller_timed_out(attempt.id);
  engine().faults.observed({&attempt, 0, kTimeoutAction, kTimeoutAction});
  retry(true);
}

void Submission::retry(bool timed_out) {
  // An exception from a Dubbo service method travels back as an ordinary result.
  if (attempts_left_ == 0 || (options().kind == CallerKind::kDubbo && !timed_out)) return give_up();
  if (!options().over_http() || (timed_out && !options().backoff_after_timeout)) return send();
  const Duration spread(backoff_.count() / 1000 * options().jitter.billionths() / 1'000'000 +
                        backoff_.count() % 1000 * options().jitter.billionths() / Ratio::kWhole);
  const Duration wait =
      backoff_ - engine().random(actor_.id, kWaitDraw + sent_).between(0ms, spread);
  backoff_ = std::min(2 * backoff_, std::max(options().backoff_max, options().backoff));
  later<&Submission::send>(wait);
}

void Submission::give_up() {
  if (engine().tracing()) engine().record(Record::Kind::kNote, node_, &actor_, "gave up");
  end_round();
  if (leads_) wait_as_user();
}

void Submission::on_dead_letter() {
  if (!in_round_ && !waiting_) wait_as_user();
}

void Submission::end_round() {
  in_round_ = false;
  if (leads_ && std::exchange(first_round_, false)) callers_.first_round_over(node_);
}

void Submission::wait_as_user() {
  OperationEntry& entry = engine().history[operation()];
  if (entry.answered_at != kNever) return;
  entry.ran_out_of_retries = true;
  if (!callers_.settles_) return;
  waiting_ = true;
  if (engine().faults.aimed()) callers_.waiting_users_.push_back(this);
  later<&Submission::on_user_wake>(time_to_next_try());
}

// A user may try again at any moment, so try those that matter: ever longer waits, the last chance
// before a hold must end, and the last chance before the run does. An expiry cuts the wait short.
Duration Submission::time_to_next_try() {
  if (patience_ == 0ms) patience_ = engine().random(actor_.id, kWaitDraw).between(1s, 4s);
  Duration wait = std::exchange(patience_, std::min(4 * patience_, kDurationMax));
  const Duration round = callers_.timeout_ * callers_.attempts_;
  const auto try_before = [&](Time limit) {
    const Duration left = limit - engine().now();
    if (left > 500ms) wait = std::min(wait, left > 2 * round ? left - round : left / 2);
  };
  if (!engine().faults.aimed() || !engine().faults.holding()) {
    try_before(engine().settled_at());
    return wait;
  }
  if (const Time limit = engine().faults.next_limit(); limit != kNever) try_before(limit);
  // The hold may end at any moment, and the run soon after.
  if (engine().now() + wait + 2 * round > engine().settled_at())
    callers_.long_sleepers_.push_back(this);
  return wait;
}

void Submission::on_expiry() {
  // With no fault open, a lease that keeps expiring is no news, and each try may queue for it.
  constexpr std::uint8_t kCalmWakesMax = 6;
  if (!waiting_ || calm_wakes_ == kCalmWakesMax) return;
  if (!engine().faults.holding()) ++calm_wakes_;
  try_again_now();
}

void Submission::try_again_now() {
  if (!waiting_) return;
  ++ticket_;
  later<&Submission::on_user_wake>(0ms);
}

void Submission::on_user_wake() {
  waiting_ = false;
  if (engine().history[operation()].answered_at != kNever) return;
  if (!engine().faults.aimed() && !engine().calm()) return wait_as_user();
  if (engine().tracing())
    engine().record(Record::Kind::kNote, node_, &actor_, "the user tried again");
  begin_round();
}

}  // namespace idemsim
