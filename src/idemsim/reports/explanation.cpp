#include <algorithm>

#include <fmt/format.h>

#include "idemsim/reports/story.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// The span of the key whose expiry this record is, if it is one.
const Record* expired_span(const Trace& trace, const Record& record) {
  return record.kind == Record::Kind::kDeadline && record.cause != kNoRecord
             ? &trace.records[record.cause]
             : nullptr;
}

// Whether the fault kept the key's holder from going on while the key expired.
bool outlasts(const Record& fault, const Record& span) {
  const bool whole_node = fault.fault == FaultKind::kPause || fault.fault == FaultKind::kPartition;
  const bool same_holder = whole_node ? fault.node == span.peer : fault.actor == span.actor;
  return fault.lasts && same_holder && span.at <= fault.until && fault.at <= span.until &&
         span.until <= fault.until;
}

// A key that another operation made matters only if this one names it too, as with a global lock.
bool concerns(std::span<const Record> records, const Record& span, OperationId operation) {
  if (operation == OperationId::kNone || span.operation == OperationId::kNone) return true;
  return std::ranges::any_of(records, [&](const Record& record) {
    return record.operation == operation && record.text.find(span.text) != std::string::npos;
  });
}

std::string fault_clause(const Record& fault, const Record* lease) {
  std::string clause = with_duration(fault, fault.detail);
  if (lease == nullptr) return clause;
  const bool longer = fault.until - fault.at > lease->ttl;
  const std::string_view whose =
      fault.fault == FaultKind::kPause || fault.fault == FaultKind::kStall ? "its" : "the";
  return longer ? fmt::format("{}, longer than {} {} lease", clause, whose, to_text(lease->ttl))
                : fmt::format("{}, long enough for {} {} lease to run out", clause, whose,
                              to_text(lease->ttl));
}

}  // namespace

std::string explain(const Trace& trace, const Breach& breach) {
  constexpr std::size_t kClausesMax = 6;
  const std::span<const Record> records(trace.records.data(), end_of_story(trace, breach));
  std::vector<std::string> clauses;
  std::vector<const Record*> faults;
  std::vector<std::string> told;
  for (const Record& record : records) {
    if (clauses.size() == kClausesMax) break;
    if (record.kind == Record::Kind::kFault) {
      const auto expiry = std::ranges::find_if(records, [&](const Record& other) {
        const Record* span = expired_span(trace, other);
        return span != nullptr && outlasts(record, *span);
      });
      const bool outlasted = expiry != records.end();
      if (outlasted) told.push_back(expiry->text);
      clauses.push_back(fault_clause(record, outlasted ? expired_span(trace, *expiry) : nullptr));
      faults.push_back(&record);
      continue;
    }
    const Record* span = expired_span(trace, record);
    const bool forgot =
        record.kind == Record::Kind::kDeadline && trace.lane(record.node).role == Role::kGateway;
    if ((span == nullptr && !forgot) || std::ranges::find(told, record.text) != told.end())
      continue;
    if (span != nullptr && !concerns(records, *span, breach.operation)) continue;
    told.push_back(record.text);
    clauses.push_back(forgot ? "the gateway " + record.text
                             : fmt::format("the key {} after {}", record.text, to_text(span->ttl)));
  }
  const std::string headline = breach.headline + (faults.empty() ? ", with no fault at all" : "");
  return printable(clauses.empty()
                       ? headline + "."
                       : fmt::format("{}: {}.", headline, fmt::join(clauses, "; then ")));
}

}  // namespace idemsim
