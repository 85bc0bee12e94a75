#include "idemsim/reports/viewer.hpp"

#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/reports/templates.hpp"

namespace idemsim {
namespace {

// A report's thousand diagrams repeat the same lines, so each text is stored once, and numbered.
class TextPool {
 public:
  std::size_t operator()(std::string_view text) {
    if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
    texts_.emplace_back(text);
    return numbers_[texts_.back()] = texts_.size() - 1;
  }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::vector<std::string> texts_;
  std::map<std::string, std::size_t, std::less<>> numbers_;
};

std::string caption_of(const Diagram& diagram, const DiagramStep& step) {
  const std::string& from = diagram.lanes[step.from].name;
  std::string caption =
      step.is_message() ? fmt::format("{} → {}: {}", from, diagram.lanes[step.to].name, step.text)
      : step.kind == DiagramStep::Kind::kEnding ? step.text
                                                : fmt::format("{}: {}", from, step.text);
  if (step.lost) caption += "\nIt never arrives.";
  if (!step.outcome.empty())
    caption += fmt::format("\n{}: {}", step.answer_lost ? "Lost reply" : "Reply", step.outcome);
  if (!step.effects.empty()) caption += "\nEffect: " + joined(step.effects);
  if (step.violation) caption += "\nViolated: " + diagram.breach;
  return caption;
}

// The tuples are described in viewer.js.
Json write_changes(const std::vector<StateChange>& changes, TextPool& pool) {
  Json list = Json::array();
  for (const StateChange& change : changes) {
    list.push_back({pool(change.store), pool(change.name),
                    change.value ? Json(pool(*change.value)) : Json(), pool(change.lock),
                    change.expires ? Json(change.expires->time_since_epoch().count()) : Json()});
  }
  return list;
}

Json write_entry(const ViewerEntry& entry, TextPool& pool) {
  const Diagram& diagram = *entry.diagram;
  std::vector<std::size_t> lines;
  const std::string svg = to_svg(diagram, false);
  for (std::size_t start = 0; start < svg.size();) {
    const std::size_t end = std::min(svg.find('\n', start), svg.size());
    lines.push_back(pool(std::string_view(svg).substr(start, end - start)));
    start = end + 1;
  }
  Json steps = Json::array();
  steps.push_back({0, pool("Before the first step."), write_changes(diagram.initial_state, pool)});
  for (const DiagramStep& step : diagram.steps) {
    steps.push_back({step.at.time_since_epoch().count(), pool(caption_of(diagram, step)),
                     write_changes(step.changes, pool)});
  }
  return {{"label", pool(entry.label)},
          {"title", pool(diagram.title)},
          {"explanation", pool(diagram.explanation)},
          {"command", entry.command},
          {"state", diagram.with_state},
          {"svg", lines},
          {"steps", std::move(steps)}};
}

}  // namespace

std::string viewer_data(std::span<const ViewerEntry> entries) {
  TextPool pool;
  Json data{{"entries", Json::array()}};
  for (const ViewerEntry& entry : entries) data["entries"].push_back(write_entry(entry, pool));
  data["texts"] = pool.texts();
  return script_data(data);
}

std::string to_page(const Diagram& diagram, const std::string& command) {
  const ViewerEntry entry{&diagram, "", command};
  return render("replay.html", {{"title", diagram.title}, {"data", viewer_data({&entry, 1})}});
}

}  // namespace idemsim
