#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/reports/diagram.hpp"
#include "idemsim/reports/story.hpp"
#include "idemsim/reports/templates.hpp"

namespace idemsim {
namespace {

// `syntax` is written as it is, and `text` after it, escaped.
void add_statement(Json& list, const std::string& syntax, std::string_view text = "") {
  Json& statement = list.emplace_back();
  statement["syntax"] = syntax;
  statement["lines"] = Json::array();
  for (const std::string& line : wrap(text, 56, 4))
    statement["lines"].push_back({{"text", line}, {"more", !statement["lines"].empty()}});
}

void add_arrow(Json& list, std::size_t from, std::size_t to, bool is_reply, bool lost,
               const std::string& text) {
  add_statement(list,
                fmt::format("n{}{}{}n{}: ", from, is_reply ? "--" : "-", lost ? "x" : ">>", to),
                text.empty() ? "(empty)" : text);
}

void add_note(Json& list, std::size_t lane, const std::string& text) {
  add_statement(list, fmt::format("Note over n{}: ", lane), text);
}

void add_statements(Json& list, const DiagramStep& step) {
  using enum DiagramStep::Kind;
  const std::string text =
      fmt::format("{} {}{}", timestamp(step.at), step.kind == kFault ? "FAULT: " : "", step.text);
  if (!step.is_message()) return add_note(list, step.from, text);
  add_arrow(list, step.from, step.to, step.kind == kReply, step.lost,
            step.answered || step.outcome.empty() ? text : text + " " + step.outcome);
  if (step.answered) add_arrow(list, step.to, step.from, true, step.answer_lost, step.outcome);
}

void add_spans(Json& list, const Diagram& diagram, std::size_t step) {
  for (const DiagramSpan& span : diagram.spans) {
    if (span.kind == DiagramSpan::Kind::kHold) continue;
    if (span.first == step) add_statement(list, fmt::format("activate n{}", span.lane));
    if (span.first == step && span.kind == DiagramSpan::Kind::kKey)
      add_note(list, span.lane, fmt::format("{} is {}", span.label, span.detail));
    if (span.last == step) add_statement(list, fmt::format("deactivate n{}", span.lane));
  }
}

}  // namespace

std::string to_mermaid(const Diagram& diagram) {
  Json list = Json::array();
  for (std::size_t lane = 0; lane < diagram.lanes.size(); ++lane)
    add_statement(list, fmt::format("participant n{} as ", lane), diagram.lanes[lane].name);
  for (std::size_t i = 0; i < diagram.steps.size(); ++i) {
    const DiagramStep& step = diagram.steps[i];
    if (step.violation) add_statement(list, "rect rgba(220, 50, 50, 0.15)");
    add_statements(list, step);
    for (const std::string& effect : step.effects) add_note(list, step.to, "EFFECT: " + effect);
    if (step.violation) {
      add_statement(list, fmt::format("Note over n0,n{}: ", diagram.lanes.size() - 1),
                    "VIOLATED: " + diagram.breach);
      add_statement(list, "end");
    }
    add_spans(list, diagram, i);
  }
  return render("diagram.mmd", {{"statements", std::move(list)}});
}

}  // namespace idemsim
