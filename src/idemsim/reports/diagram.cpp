#include "idemsim/reports/diagram.hpp"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/core.h>

#include "idemsim/reports/story.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

// Users' payloads have any length.
std::string excerpt(std::string_view text) { return printable(text, 400); }

bool halts(const Record& fault) {
  using enum FaultKind;
  return FaultKinds{kPause, kStall, kCrash, kPartition, kReadOnly}.has(fault.fault);
}

// A crash needs none, since the trace tells of the restart.
std::string_view words_of_recovery(FaultKind kind) {
  if (kind == FaultKind::kPause) return "resumes where it stopped";
  if (kind == FaultKind::kStall) return "the stalled handler goes on";
  if (kind == FaultKind::kPartition) return "is connected again";
  return kind == FaultKind::kReadOnly ? "accepts writes again" : "";
}

// Requests run from left to right.
int place_of(Role role) {
  if (role == Role::kCaller) return 0;
  return role == Role::kBroker ? 1 : 1 + raw(role);
}

class DiagramBuilder {
 public:
  DiagramBuilder(const Episode& episode, std::string_view title)
      : trace_(episode.trace),
        breach_(episode.breach),
        diagram_{.title = excerpt(title),
                 .explanation = episode.explanation,
                 .breach = excerpt(episode.breach.headline),
                 .with_state = episode.trace.with_state} {}

  Diagram build() {
    add_steps();
    for (RecordIndex index = 0; index < trace_.records.size(); ++index) add_span(index);
    add_state();
    order_lanes();
    return std::move(diagram_);
  }

 private:
  using Kind = DiagramStep::Kind;

  void add_steps() {
    constexpr std::size_t kLinesMax = 200;
    const std::vector<StoryLine> lines = story_lines(trace_, breach_);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i == kLinesMax / 2 && lines.size() > kLinesMax) {
        add(lines[i].record, Kind::kNote, lines[i].at, lines[i].node,
            counted(lines.size() - kLinesMax, "step") + " left out");
        i = lines.size() - kLinesMax / 2;
      }
      add_recoveries(lines[i]);
      add_step(lines[i]);
    }
    if (breach_.headline.empty() || std::ranges::any_of(steps(), &DiagramStep::violation)) return;
    // No one step is at fault: something is missing when the run ends.
    const NodeId node = lines.empty() ? NodeId{} : lines.front().node;
    add(static_cast<RecordIndex>(trace_.records.size()), Kind::kEnding, trace_.end, node,
        "the run ends")
        .violation = true;
  }

  DiagramStep& add(RecordIndex record, Kind kind, Time at, NodeId node, std::string_view text) {
    records_.push_back(record);
    const std::size_t lane = lane_of(node);
    return steps().emplace_back(
        DiagramStep{.kind = kind, .at = at, .from = lane, .to = lane, .text = excerpt(text)});
  }

  // The story is silent on the end of a fault, but a reader looks for it.
  void add_recoveries(const StoryLine& next) {
    std::ranges::sort(lasting_, {}, [&](RecordIndex index) {
      return std::pair(trace_.records[index].until, index);
    });
    while (!lasting_.empty() && trace_.records[lasting_.front()].until <= next.at) {
      const Record& fault = trace_.records[lasting_.front()];
      ended_by_[lasting_.front()] = steps().size();
      add(next.record, Kind::kNote, fault.until, fault.node, words_of_recovery(fault.fault));
      lasting_.erase(lasting_.begin());
    }
  }

  void add_step(const StoryLine& line) {
    const Record& record = trace_.records[line.record];
    DiagramStep& step = add(line.record, Kind::kNote, line.at, line.node, line.text);
    step.violation = line.violation;
    if (line.folded) {
      step.text = excerpt(fmt::format("{}: {}", line.text, line.outcome));
    } else if (record.kind == Record::Kind::kMessage) {
      record.reply ? draw_reply(step, record, record.text) : draw_request(step, line, record);
    } else if (record.kind == Record::Kind::kResponse) {
      draw_response(step, line.record);
    } else if (record.kind == Record::Kind::kEffect) {
      step.effects.push_back(effect_name(record));
    } else if (record.kind == Record::Kind::kFault) {
      step.kind = Kind::kFault;
      step.text = excerpt(with_duration(record, record.text) + what_it_interrupts(line.record));
      if (record.lasts && !words_of_recovery(record.fault).empty()) lasting_.push_back(line.record);
    } else if (record.kind == Record::Kind::kDeadline) {
      draw_deadline(step, record);
    }
  }

  // The call that a pause or a stall puts off. The story may end before it is made.
  [[nodiscard]] std::string what_it_interrupts(RecordIndex index) const {
    const Record& fault = trace_.records[index];
    if (fault.fault != FaultKind::kPause && fault.fault != FaultKind::kStall) return "";
    for (const Record& later : std::span(trace_.records).subspan(index)) {
      if (later.kind != Record::Kind::kMessage || later.node != fault.node ||
          later.actor != fault.actor)
        continue;
      if (later.reply || later.at < fault.until) break;
      return fmt::format(", before it has sent: {}", printable(later.text, 48));
    }
    return "";
  }

  [[nodiscard]] bool is_repeat(RecordIndex index) const {
    const Record& request = trace_.records[index];
    return trace_.lane(request.node).role != Role::kServer &&
           std::ranges::any_of(std::span(trace_.records).first(index), [&](const Record& earlier) {
             return earlier.kind == Record::Kind::kMessage && earlier.node == request.node &&
                    earlier.text == request.text;
           });
  }

  static std::string effect_name(const Record& effect) {
    return excerpt(fmt::format("{} {}{}", effect.text, effect.ordinal,
                               effect.detail.empty() ? "" : " (" + effect.detail + ")"));
  }

  void draw_request(DiagramStep& step, const StoryLine& line, const Record& request) {
    step.kind = Kind::kRequest;
    step.to = lane_of(request.peer);
    step.text = excerpt(request.text) + (is_repeat(line.record) ? " again" : "");
    step.lost = request.lost;
    for (const Record& later : std::span(trace_.records).subspan(line.record)) {
      if (later.kind != Record::Kind::kEffect) continue;
      if (later.at > line.at) break;
      if (later.cause == line.record && later.ordinal > 0)
        step.effects.push_back(effect_name(later));
    }
    if (trace_.lane(request.node).role != Role::kServer || request.lost) return;
    if (step.effects.empty()) step.outcome = excerpt(line.outcome);
    if (line.reply == kNoRecord) return;
    step.answered = true;
    step.answer_lost = trace_.records[line.reply].lost;
    if (!step.effects.empty()) step.outcome = excerpt(trace_.records[line.reply].text);
  }

  void draw_reply(DiagramStep& step, const Record& reply, std::string_view text) {
    step.kind = Kind::kReply;
    step.from = lane_of(reply.node);
    step.to = lane_of(reply.peer);
    step.text = excerpt(text);
    step.lost = reply.lost;
  }

  void draw_response(DiagramStep& step, RecordIndex index) {
    const Record& response = trace_.records[index];
    const std::span<const Record> later = std::span(trace_.records).subspan(index);
    const auto reply = std::ranges::find_if(later, [&](const Record& each) {
      return each.kind == Record::Kind::kMessage && each.reply && each.node == response.node &&
             each.actor == response.actor;
    });
    if (reply != later.end()) return draw_reply(step, *reply, response.text);
    step.text = excerpt(fmt::format("{}: {}", step.text, response.text));
  }

  void draw_deadline(DiagramStep& step, const Record& deadline) {
    step.kind = Kind::kDeadline;
    if (deadline.cause == kNoRecord) return;
    ended_by_[deadline.cause] = steps().size() - 1;
    const Record& key = trace_.records[deadline.cause];
    for (const RecordIndex index : lasting_) {
      const Record& fault = trace_.records[index];
      const bool stalled = fault.fault == FaultKind::kStall;
      if (stalled ? fault.actor != key.actor : fault.node != key.peer) continue;
      step.text += fmt::format(" while {}, which set it, is still {}", trace_.lane(key.peer).name,
                               stalled ? "stalled" : fault.text);
      return;
    }
  }

  // The last step at or before a record.
  [[nodiscard]] std::optional<std::size_t> step_before(RecordIndex index) const {
    const auto after = std::ranges::upper_bound(records_, index);
    if (after == records_.begin()) return std::nullopt;
    return after - records_.begin() - 1;
  }

  void add_span(RecordIndex index) {
    using enum DiagramSpan::Kind;
    const Record& record = trace_.records[index];
    const bool is_fault = record.kind == Record::Kind::kFault && record.until > record.at;
    if (!is_fault && record.kind != Record::Kind::kSpan) return;
    const std::optional<std::size_t> first = step_before(index);
    if (!first || records_[*first] == trace_.records.size()) return;
    // A span whose beginning the story leaves out is left out too.
    const Record& beginning = trace_.records[records_[*first]];
    const bool told = is_fault ? records_[*first] == index
                               : steps()[*first].is_message() && beginning.actor == record.actor &&
                                     steps()[*first].at == record.at;
    if (!told) return;
    DiagramSpan span{.lane = lane_of(record.node), .first = *first, .label = excerpt(record.text)};
    if (is_fault) {
      span.kind = halts(record) ? kHalt : kHold;
    } else if (trace_.lane(record.node).role == Role::kDatabase) {
      span.kind = kTransaction;
      span.detail = "of " + trace_.lane(record.peer).name;
    } else {
      span.kind = kKey;
      span.detail =
          fmt::format("set by {} for {}", trace_.lane(record.peer).name, to_text(record.ttl));
    }
    find_end(span, index);
    diagram_.spans.push_back(std::move(span));
  }

  void find_end(DiagramSpan& span, RecordIndex index) {
    using enum DiagramSpan::Ending;
    const Time until = trace_.records[index].until;
    span.ending = kAtStep;
    if (const auto known = ended_by_.find(index); known != ended_by_.end()) {
      span.last = known->second;
      return;
    }
    for (span.last = span.first; span.last + 1 < steps().size(); ++span.last) {
      const DiagramStep& next = steps()[span.last + 1];
      if (next.at > until) break;
      const std::size_t lane = span.kind == DiagramSpan::Kind::kHold ? next.from : next.to;
      if (next.at == until && lane == span.lane) {
        ++span.last;
        return;
      }
    }
    span.ending = until > steps().back().at ? kOpen : kAfterStep;
  }

  void add_state() {
    for (RecordIndex index = 0; index < trace_.records.size(); ++index) {
      const Record& record = trace_.records[index];
      if (record.kind == Record::Kind::kMessage && !records_.empty() && index > records_.back())
        return;
      if (record.kind != Record::Kind::kState) continue;
      std::optional<std::size_t> step = step_before(index);
      // What changed between two steps shows at the second.
      if (step && record.at > steps()[*step].at && ++*step == steps().size()) return;
      (step ? steps()[*step].changes : diagram_.initial_state)
          .push_back({trace_.lane(record.node).name, excerpt(record.text),
                      record.gone ? std::nullopt : std::optional(excerpt(record.detail)),
                      record.lock, record.expires});
    }
  }

  // Lanes are numbered as they appear, until order_lanes().
  std::size_t lane_of(NodeId node) {
    const auto found = std::ranges::find(nodes_, node);
    if (found != nodes_.end()) return static_cast<std::size_t>(found - nodes_.begin());
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }

  void order_lanes() {
    std::vector<NodeId> ordered = nodes_;
    std::ranges::sort(ordered, {}, [&](NodeId node) {
      const Role role = trace_.lane(node).role;
      // Servers stay in the order in which they take part.
      return std::pair(place_of(role), role == Role::kServer ? lane_of(node) : raw(node));
    });
    for (const NodeId node : ordered) diagram_.lanes.push_back(trace_.lane(node));
    const auto renumber = [&](std::size_t& lane) {
      lane = static_cast<std::size_t>(std::ranges::find(ordered, nodes_[lane]) - ordered.begin());
    };
    for (DiagramStep& step : steps()) {
      renumber(step.from);
      renumber(step.to);
    }
    for (DiagramSpan& span : diagram_.spans) renumber(span.lane);
  }

  std::vector<DiagramStep>& steps() { return diagram_.steps; }

  const Trace& trace_;
  const Breach& breach_;
  Diagram diagram_;
  std::vector<RecordIndex> records_;  // By step, and in order.
  std::vector<NodeId> nodes_;
  std::vector<RecordIndex> lasting_;             // Faults that have begun and not ended.
  std::map<RecordIndex, std::size_t> ended_by_;  // The step that ends a fault or a key.
};

}  // namespace

Diagram make_diagram(const Episode& episode, std::string_view outcome, const CheckResult& result) {
  const std::string title = fmt::format("{}: {} on {}, with {}", outcome, result.strategy,
                                        result.scenario, result.effect);
  return DiagramBuilder(episode, title).build();
}

}  // namespace idemsim
