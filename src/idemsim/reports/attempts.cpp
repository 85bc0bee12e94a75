#include "idemsim/reports/attempts.hpp"

#include <algorithm>
#include <utility>

namespace idemsim {
namespace {

// "order-1/attempt-2" of "order-1/attempt-2/copy-1". Each delivery by a broker is an attempt too.
std::string_view attempt_path(std::string_view actor) {
  std::size_t start = actor.rfind("/delivery-");
  if (start == std::string_view::npos) start = actor.rfind("/attempt-");
  return start == std::string_view::npos ? std::string_view()
                                         : actor.substr(0, actor.find('/', start + 1));
}

bool is_client(Role role) { return role == Role::kCaller || role == Role::kBroker; }

}  // namespace

Attempts::Attempts(const Trace& trace, RecordIndex end, bool keep_last) {
  using enum Record::Kind;
  std::map<OperationId, AttemptSummary*> last_finished;
  // State records name no actor: they follow the message that caused them.
  AttemptSummary* acting = nullptr;
  for (RecordIndex index = 0; index < end; ++index) {
    const Record& record = trace.records[index];
    const std::string_view path = attempt_path(record.actor);
    AttemptSummary* attempt = path.empty() ? nullptr : &by_path_[path];
    if (record.kind == kMessage || record.kind == kDeadline || record.kind == kFault) {
      acting = record.kind == kMessage ? attempt : nullptr;
    }
    if (record.kind == kState && acting != nullptr) acting->idle = false;
    if (attempt == nullptr) continue;
    if (record.kind == kFault || record.kind == kEffect || record.kind == kResponse) {
      attempt->idle = attempt->only_wrote = false;
    }
    if (record.kind == kMessage && !record.reply)
      attempt->commands += record.text.substr(0, record.text.find(' '));
    if (record.kind == kMessage && !record.reply && trace.lane(record.peer).role == Role::kBroker)
      attempt->idle = false;
    const bool answer = record.kind == kMessage && record.reply && !record.lost &&
                        is_client(trace.lane(record.peer).role);
    const bool timeout = record.kind == kDeadline && is_client(trace.lane(record.node).role);
    if ((answer || timeout) && attempt->outcome == AttemptSummary().outcome) {
      attempt->outcome = record.text;
      if (record.text.starts_with("done")) attempt->idle = attempt->only_wrote = false;
      // Where nothing ends the story, retries that write and undo the same things go on for pages.
      const AttemptSummary* last = std::exchange(last_finished[record.operation], attempt);
      attempt->idle |= keep_last && last != nullptr && attempt->only_wrote &&
                       last->commands == attempt->commands;
    }
  }
  if (!keep_last) return;
  for (const auto& [operation, attempt] : last_finished) attempt->idle = false;
}

const AttemptSummary* Attempts::of(const Record& record) const {
  const auto found = by_path_.find(attempt_path(record.actor));
  return found == by_path_.end() ? nullptr : &found->second;
}

}  // namespace idemsim
