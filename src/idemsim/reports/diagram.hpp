// A story as a sequence diagram, before it has any geometry. The SVG, the page and the Mermaid text
// are all made from this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/reports/results.hpp"

namespace idemsim {

struct StateChange {
  std::string store;
  std::string name;
  std::optional<std::string> value;  // Nothing once it is gone.
  std::string lock;
  std::optional<Time> expires;
};

struct DiagramStep {
  enum class Kind : std::uint8_t { kRequest, kReply, kNote, kFault, kDeadline, kEnding };

  Kind kind = Kind::kNote;
  Time at{};
  std::size_t from = 0;  // Lanes. They are equal for all but a message.
  std::size_t to = 0;
  std::string text;
  bool lost = false;

  std::string outcome;  // Of a request. Only with `answered` does it travel back.
  bool answered = false;
  bool answer_lost = false;

  std::vector<std::string> effects;  // That `to` committed.
  bool violation = false;
  std::vector<StateChange> changes;

  [[nodiscard]] bool is_message() const { return kind == Kind::kRequest || kind == Kind::kReply; }
};

struct DiagramSpan {
  // A halt keeps a node or a handler from working. A hold keeps a message on its way.
  enum class Kind : std::uint8_t { kKey, kTransaction, kHalt, kHold };
  enum class Ending : std::uint8_t { kAtStep, kAfterStep, kOpen };

  Kind kind{};
  std::size_t lane = 0;
  std::size_t first = 0;  // Steps.
  std::size_t last = 0;
  Ending ending{};
  std::string label;
  std::string detail;
};

struct Diagram {
  std::string title;
  std::string explanation;
  std::string breach;  // "order-1 was paid twice"
  std::vector<Lane> lanes;
  std::vector<DiagramStep> steps;
  std::vector<DiagramSpan> spans;
  std::vector<StateChange> initial_state;
  bool with_state = false;
};

// `outcome`, such as the violated property, and the result's names make the title.
Diagram make_diagram(const Episode& episode, std::string_view outcome, const CheckResult& result);

// Only a file that stands alone carries its styles and its heading.
std::string to_svg(const Diagram& diagram, bool stands_alone = true);
std::string to_mermaid(const Diagram& diagram);

}  // namespace idemsim
