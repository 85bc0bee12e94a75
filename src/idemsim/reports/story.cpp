#include "idemsim/reports/story.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "idemsim/reports/attempts.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::string how_often(std::size_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : counted(count, "time");
}

class StoryBuilder {
 public:
  StoryBuilder(const Trace& trace, const Breach& breach)
      : trace_(trace),
        breach_(breach),
        end_(end_of_story(trace, breach)),
        attempts_(trace, end_, breach.record == kNoRecord) {
    for (RecordIndex index = 0; index < trace.records.size(); ++index) {
      const Record& record = trace.records[index];
      if (record.kind == Record::Kind::kMessage && record.reply)
        reply_to_.emplace(record.cause, index);
    }
  }

  std::vector<StoryLine> build() {
    for (RecordIndex index = 0; index < end_; ++index) {
      const Record& record = trace_.records[index];
      const AttemptSummary* attempt = attempts_.of(record);
      if (attempt != nullptr && attempt->idle && index != breach_.record) {
        if (is_request(record)) fold(index, *attempt);
      } else {
        tell(index, record);
      }
    }
    for (const auto& [line, count] : repeats_)
      lines_[line].outcome += fmt::format(" ({})", how_often(count + 1));
    return std::move(lines_);
  }

 private:
  struct Fold {
    std::size_t line;
    std::vector<std::pair<std::string, std::size_t>> outcomes;
  };

  [[nodiscard]] Role role(NodeId node) const { return trace_.lane(node).role; }
  [[nodiscard]] bool is_request(const Record& record) const {
    return record.kind == Record::Kind::kMessage && !record.reply &&
           (role(record.node) == Role::kCaller || role(record.node) == Role::kBroker);
  }

  StoryLine& add(RecordIndex index, Time at, NodeId node, std::string text,
                 std::string outcome = "") {
    folds_.clear();
    return lines_.emplace_back(StoryLine{index, kNoRecord, at, node, std::move(text),
                                         std::move(outcome), false, index == breach_.record});
  }

  void tell(RecordIndex index, const Record& record) {
    using enum Record::Kind;
    if (record.kind == kMessage) {
      record.reply ? tell_reply(index, record) : tell_request(index, record);
    } else if (record.kind == kFault) {
      add(index, record.at, record.node, "** " + with_duration(record, record.text));
    } else if (record.kind == kEffect) {
      tell_effect(index, record);
    } else if (record.kind == kResponse) {
      answered_.insert(record.actor);
      add(index, record.at, record.node, "answers " + name_of(record.operation), record.text);
    } else if (index == breach_.record || ((record.kind == kDeadline || record.kind == kNote) &&
                                           role(record.node) != Role::kCaller)) {
      add(index, record.at, record.node, record.text);
    }
  }

  void tell_request(RecordIndex index, const Record& record) {
    const std::string& peer = trace_.lane(record.peer).name;
    if (is_request(record)) {
      add(index, record.until, record.node, record.text,
          fmt::format("{} {}", record.lost ? "never reaches" : "to", peer));
      return;
    }
    if (role(record.node) != Role::kServer) return;
    const auto reply = reply_to_.find(index);
    const Record* answer = reply != reply_to_.end() ? &trace_.records[reply->second] : nullptr;
    const bool prompt = answer != nullptr && answer->at == record.until;
    std::string outcome = record.lost         ? "(lost)"
                          : prompt            ? answer->text
                          : answer != nullptr ? "(waits)"
                                              : "";
    // A store that is not the only one of its kind is named.
    std::string text = peer.find('-') != std::string::npos
                           ? fmt::format("{}: {}", peer, record.text)
                           : record.text;
    if (const auto last = last_call_.find(record.actor);
        last != last_call_.end() && index != breach_.record) {
      const StoryLine& previous = lines_[last->second];
      if (previous.text == text && previous.outcome == outcome) {
        ++repeats_[last->second];
        return;
      }
    }
    last_call_[record.actor] = line_of_[index] = lines_.size();
    add(index, record.until, record.node, std::move(text), std::move(outcome)).reply =
        prompt ? reply->second : kNoRecord;
  }

  void tell_reply(RecordIndex index, const Record& record) {
    if (role(record.node) == Role::kServer) {
      if (!answered_.contains(record.actor) && !record.lost) {
        add(index, record.until, record.node, "answers " + name_of(record.operation), record.text);
      }
    } else if (const auto line = line_of_.find(record.cause);
               line != line_of_.end() && lines_[line->second].outcome == "(waits)") {
      add(index, record.until, record.peer, "... its wait ends", record.text);
    }
  }

  void tell_effect(RecordIndex index, const Record& record) {
    if (record.ordinal == 0) return;
    const std::string mark =
        fmt::format("** {} {}{}", record.text, record.ordinal,
                    record.detail.empty() ? "" : fmt::format(" ({})", record.detail));
    const auto line = line_of_.find(record.cause);
    if (line == line_of_.end() || lines_[line->second].at != record.at) {
      add(index, record.at, record.node, "commits for " + name_of(record.operation), mark);
      return;
    }
    StoryLine& cause = lines_[line->second];
    cause.outcome = cause.outcome.starts_with("**") ? cause.outcome + " " + mark : mark;
    cause.violation |= index == breach_.record;
  }

  void fold(RecordIndex index, const AttemptSummary& attempt) {
    const Record& record = trace_.records[index];
    const auto [found, fresh] = folds_.try_emplace(record.operation, Fold{lines_.size(), {}});
    if (fresh) lines_.push_back({index, kNoRecord, record.until, record.node, "", "", true});
    auto& outcomes = found->second.outcomes;
    const auto same =
        std::ranges::find(outcomes, attempt.outcome, [](const auto& each) { return each.first; });
    ++(same != outcomes.end() ? *same : outcomes.emplace_back(attempt.outcome, 0)).second;
    StoryLine& line = lines_[found->second.line];
    line.text = fmt::format("tries {}, to no effect", name_of(record.operation));
    line.outcome.clear();
    for (const auto& [outcome, count] : outcomes) {
      line.outcome += fmt::format("{}{} {}", line.outcome.empty() ? "" : ", ",
                                  printable(outcome, 40), how_often(count));
    }
  }

  const Trace& trace_;
  const Breach& breach_;
  RecordIndex end_;
  Attempts attempts_;
  std::vector<StoryLine> lines_;
  std::map<RecordIndex, RecordIndex> reply_to_;
  std::map<RecordIndex, std::size_t> line_of_;
  std::map<std::string_view, std::size_t> last_call_;  // By actor.
  std::set<std::string_view> answered_;
  std::map<std::size_t, std::size_t> repeats_;  // By line.
  std::map<OperationId, Fold> folds_;           // Since the last ordinary line.
};

// Each line's node. Tasks that run on one server at the same time are told apart by a letter.
std::vector<std::string> speakers(const Trace& trace, const std::vector<StoryLine>& lines) {
  struct Turn {
    std::size_t first;
    std::size_t last;
  };
  const auto task_of = [&](const StoryLine& line) {
    return std::pair(line.node, std::string_view(trace.records[line.record].actor));
  };
  const auto is_task = [&](const StoryLine& line) {
    return trace.lane(line.node).role == Role::kServer && !task_of(line).second.empty();
  };
  std::map<std::pair<NodeId, std::string_view>, Turn> turns;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_task(lines[i])) turns.try_emplace(task_of(lines[i]), Turn{i, i}).first->second.last = i;
  }
  std::vector<std::string> names;
  for (const StoryLine& line : lines) {
    names.push_back(trace.lane(line.node).name);
    if (!is_task(line)) continue;
    const Turn own = turns.at(task_of(line));
    int earlier = 0;
    bool overlaps = false;
    for (auto other = turns.lower_bound({line.node, ""});
         other != turns.end() && other->first.first == line.node; ++other) {
      const Turn turn = other->second;
      earlier += turn.first < own.first ? 1 : 0;
      overlaps |= turn.first != own.first && turn.first < own.last && own.first < turn.last;
    }
    if (overlaps) names.back() += static_cast<char>('a' + earlier % 26);
  }
  return names;
}

}  // namespace

RecordIndex end_of_story(const Trace& trace, const Breach& breach) {
  auto end = static_cast<RecordIndex>(trace.records.size());
  const auto is_ending = [&](RecordIndex index) {
    const Record::Kind kind = trace.records[index].kind;
    if (breach.record == kNoRecord)
      return kind != Record::Kind::kDeadline && kind != Record::Kind::kState;
    return index == breach.record || kind == Record::Kind::kFault;
  };
  while (end > 0 && !is_ending(end - 1)) --end;
  return end;
}

std::string with_duration(const Record& fault, const std::string& words) {
  return fault.lasts ? fmt::format("{} for {}", words, to_text(fault.until - fault.at)) : words;
}

std::string timestamp(Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{}.{:03}s", milliseconds / 1000, milliseconds % 1000);
}

std::vector<StoryLine> story_lines(const Trace& trace, const Breach& breach) {
  return StoryBuilder(trace, breach).build();
}

std::string tell_story(const Trace& trace, const Breach& breach) {
  constexpr std::size_t kLinesMax = 120;
  constexpr std::size_t kTextWidth = 64;
  std::vector<StoryLine> lines = story_lines(trace, breach);
  const std::size_t left_out = lines.size() - std::min(lines.size(), kLinesMax);
  if (left_out > 0) lines.erase(lines.begin() + kLinesMax / 2, lines.end() - kLinesMax / 2);
  const std::vector<std::string> names = speakers(trace, lines);
  std::size_t time_width = 0;
  std::size_t node_width = 0;
  std::size_t text_width = 0;
  for (const StoryLine& line : lines) {
    time_width = std::max(time_width, timestamp(line.at).size());

    if (!line.outcome.empty())
      text_width = std::max(text_width, std::min(line.text.size(), kTextWidth + 3));
  }
  for (const std::string& name : names) node_width = std::max(node_width, name.size());
  std::string story;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == kLinesMax / 2 && left_out > 0) {
      story += fmt::format("  ... {} ...\n", counted(left_out, "more line"));
    }
    const StoryLine& line = lines[i];
    story +=
        fmt::format("  {:>{}}  {:<{}}  ", timestamp(line.at), time_width, names[i], node_width);
    story += line.outcome.empty() || line.outcome == line.text
                 ? printable(line.text, 2 * kTextWidth)
                 : fmt::format("{:<{}}  {}", printable(line.text, kTextWidth), text_width,
                               printable(line.outcome, 80));
    story += '\n';
  }
  return story;
}

}  // namespace idemsim
