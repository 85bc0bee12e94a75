// The one layout of a diagram, for its SVG file and for pages. All text in a step is set in a
// fixed-width font, so that its size is known without a font at hand.
#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/reports/diagram.hpp"
#include "idemsim/reports/story.hpp"
#include "idemsim/reports/templates.hpp"

namespace idemsim {
namespace {

constexpr int kLineHeight = 15;
constexpr int kGutter = 92;  // For the times.
constexpr int kBeside = 18;  // From a lane's line to the text beside it.
constexpr int kBarWidth = 9;

int width_of_box(const std::vector<std::string>& lines) {
  std::size_t columns = 0;
  for (const std::string& line : lines) columns = std::max(columns, columns_of(line));
  return static_cast<int>(columns * 29 / 4) + 16;
}
std::size_t columns_in(int pixels) { return static_cast<std::size_t>(pixels) * 4 / 29; }

bool is_store(const Lane& lane) {
  return lane.role == Role::kRedis || lane.role == Role::kDatabase || lane.role == Role::kGateway;
}

// Shapes for shapes.svg. Boxes lie under paths, and paths under texts.
class Shapes {
 public:
  void box(std::string_view style, int x, int y, int width, int height) {
    view_["boxes"].push_back(
        {{"style", style}, {"x", x}, {"y", y}, {"width", width}, {"height", height}});
  }
  void path(std::string_view style, const std::string& data) {
    view_["paths"].push_back({{"style", style}, {"data", data}});
  }
  // `y` is the top of the first line. Gives the bottom of the last.
  int text(std::string_view style, int x, int y, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      y += kLineHeight;
      view_["texts"].push_back({{"style", style}, {"x", x}, {"y", y - 4}, {"text", line}});
    }
    return y;
  }
  void arrow(bool is_reply, bool lost, int from, int to, int y) {
    const int back = to > from ? -1 : 1;
    const int tip = to + back * (lost ? 34 : 6);
    path(is_reply ? "reply" : "request", fmt::format("M{} {}H{}", from, y, tip));
    if (lost) return path("lost", fmt::format("M{} {}m-5-5 10 10m0-10-10 10", tip, y));
    path(is_reply ? "head soft" : "head", fmt::format("M{} {}l{} -4v8z", tip, y, 9 * back));
  }

  Json take() { return std::move(view_); }

 private:
  Json view_ = Json::object();
};

class Layout {
 public:
  explicit Layout(const Diagram& diagram) : diagram_(diagram) { place_lanes(); }

  Json view(bool stands_alone) {
    const int top = stands_alone ? draw_heading() : 8;
    bottom_ = top + 34;
    Json steps = Json::array();
    for (std::size_t i = 0; i < diagram_.steps.size(); ++i) {
      if (i > 0) draw_gap(diagram_.steps[i].at - diagram_.steps[i - 1].at);
      steps.push_back(step_view(diagram_.steps[i]));
    }
    bottom_ += 14;
    draw_lanes(top);
    for (const DiagramSpan& span : diagram_.spans) draw_span(span);
    return {{"alone", stands_alone},
            {"title", diagram_.title},
            {"width", width_},
            {"explanation", diagram_.explanation},
            {"height", bottom_ + 8},
            {"lanes", lanes_.take()},
            {"heads", heads_.take()},
            {"spans", spans_.take()},
            {"halts", std::move(halts_)},
            {"steps", std::move(steps)}};
  }

 private:
  struct Row {
    int anchor;  // Where its arrow or its dot meets a lane.
    int bottom;
  };
  struct Bar {
    std::size_t lane;
    int slot;
    int bottom;
  };

  // Commands are written in the wide gap before the first store, so that none crosses a span there.
  void place_lanes() {
    int x = kGutter + 44;
    for (std::size_t i = 0; i < diagram_.lanes.size(); ++i) {
      const bool store = is_store(diagram_.lanes[i]);
      const bool first_store = store && i > 0 && !is_store(diagram_.lanes[i - 1]);
      // A key's name is written beside the lane of its Redis.
      const bool after_redis = i > 0 && diagram_.lanes[i - 1].role == Role::kRedis &&
                               diagram_.lanes[i].role != Role::kRedis;
      if (i > 0) x += first_store ? 300 : after_redis ? 190 : 144;
      if (first_store) text_limit_ = x - 10;
      x_.push_back(x);
    }
    width_ = std::max(
        x + (!diagram_.lanes.empty() && diagram_.lanes.back().role == Role::kRedis ? 210 : 176),
        640);
    if (text_limit_ == 0) text_limit_ = width_ - 10;
  }

  int draw_heading() {
    // The heading's font is proportional, and no wider than this on average.
    const auto columns = static_cast<std::size_t>(width_ - 32) / 8;
    int y = lanes_.text("subtitle", 16, 14, wrap(diagram_.title, columns, 2)) + 6;
    for (const std::string& line : wrap(diagram_.explanation, columns * 9 / 10, 6))
      y = lanes_.text("title", 16, y, {line}) + 5;
    return y + 12;
  }

  void draw_lanes(int top) {
    heads_.box("paper", 0, top - 8, width_, 36);
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const Lane& lane = diagram_.lanes[i];
      heads_.box(is_store(lane) ? "node store" : "node", x_[i] - 48, top, 96, 28);
      lanes_.path("lane", fmt::format("M{} {}V{}", x_[i], top + 28, bottom_));
      heads_.text("name", x_[i], top + 7, wrap(lane.name, 12, 1));
    }
  }

  // The axis is not to scale, so it says where time passes.
  void draw_gap(Duration gap) {
    if (gap < std::chrono::seconds(3)) return;
    lanes_.text("later", 8, bottom_ + 6, wrap("+" + rough_duration(gap), 12, 1));
    lanes_.path("gap", fmt::format("M{} {}H{}", kGutter, bottom_ + 13, width_ - 8));
    bottom_ += 26;
  }

  Json step_view(const DiagramStep& step) {
    Shapes shapes;
    Row row = step.is_message() ? draw_message(shapes, step) : draw_note(shapes, step);
    int effects_top = step.is_message() ? row.anchor - 10 : row.bottom;
    for (const std::string& effect : step.effects) {
      const std::vector<std::string> line = wrap(effect, 19, 1);
      shapes.box(step.violation ? "effect bad" : "effect", x_[step.to] + kBeside - 4, effects_top,
                 width_of_box(line), 21);
      effects_top = shapes.text("on-effect", x_[step.to] + kBeside + 4, effects_top + 3, line) + 6;
    }
    row.bottom = std::max(row.bottom, effects_top);
    if (step.violation) row.bottom = draw_breach(shapes, row.bottom + 2) + 8;
    const std::string time = timestamp(step.at);
    shapes.text("time", 8, row.anchor - 7,
                {time.size() <= 11 ? time : rough_duration(step.at.time_since_epoch())});
    Json view = shapes.take();
    view["top"] = bottom_;
    view["depth"] = row.bottom;
    view["violation"] = step.violation;
    rows_.push_back({bottom_ + row.anchor, bottom_ + row.bottom});
    bottom_ += row.bottom;
    return view;
  }

  int draw_breach(Shapes& shapes, int top) const {
    const std::vector<std::string> lines =
        wrap("✕ VIOLATED: " + diagram_.breach, columns_in(width_ - 48), 3);
    const int left = width_ - 14 - width_of_box(lines);
    const int bottom = shapes.text("on-effect", left + 8, top + 5, lines) + 5;
    shapes.box("breach", left, top, width_of_box(lines), bottom - top);
    return bottom;
  }

  Row draw_message(Shapes& shapes, const DiagramStep& step) const {
    const int from = x_[step.from];
    const int to = x_[step.to];
    const int left = std::min(from, to) + kBeside;
    // What passes between a caller and a server stays beside the caller if it is short.
    const bool near_caller = std::min(step.from, step.to) == 0 &&
                             !is_store(diagram_.lanes[step.to]) && columns_of(step.text) <= 30;
    const std::size_t columns = columns_in(near_caller ? 112 : std::max(text_limit_ - left, 120));
    const bool is_reply = step.kind == DiagramStep::Kind::kReply;
    const int anchor = shapes.text("said", left, 6, wrap(step.text, columns, 3)) + 4;
    shapes.arrow(is_reply, step.lost, from, to, anchor);
    if (step.outcome.empty() && !step.answered) return {anchor, anchor + 10};
    const int below = shapes.text("outcome", left, anchor + 3, wrap(step.outcome, columns, 2)) + 2;
    if (step.answered) shapes.arrow(true, step.answer_lost, to, from, below);
    return {anchor, below + 8};
  }

  Row draw_note(Shapes& shapes, const DiagramStep& step) const {
    using enum DiagramStep::Kind;
    const int x = x_[step.from];
    const int room = width_ - x - kBeside - 24;
    const bool to_left = room < 240 && x > 400;
    const std::vector<std::string> lines = wrap((step.kind == kFault ? "FAULT: " : "") + step.text,
                                                columns_in(to_left ? 340 : std::min(room, 380)), 4);
    const int width = width_of_box(lines);
    const int left = to_left ? x - kBeside - width : x + kBeside;
    const std::string_view tone = step.kind == kFault      ? "fault"
                                  : step.kind == kDeadline ? "deadline"
                                                           : "plain";
    const int bottom = shapes.text(fmt::format("noted {}", tone), left + 8, 10, lines) + 4;
    shapes.box(fmt::format("note {}", tone), left, 6, width, bottom - 6);
    shapes.path(fmt::format("pin {}", tone),
                fmt::format("M{} 17H{}m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                            to_left ? x - kBeside : x + kBeside, x));
    return {17, bottom + 6};
  }

  void draw_span(const DiagramSpan& span) {
    using enum DiagramSpan::Ending;
    const int x = x_[span.lane];
    const int top = rows_[span.first].anchor;
    const int bottom = span.ending == kOpen     ? bottom_
                       : span.ending == kAtStep ? rows_[span.last].anchor
                                                : rows_[span.last].bottom;
    if (span.kind == DiagramSpan::Kind::kHalt) {
      const auto [clear_top, clear_bottom] = longest_clearing(span, bottom);
      const std::size_t room = columns_in(std::max(clear_bottom - clear_top - 8, 0));
      halts_.push_back({{"x", x},
                        {"top", top},
                        {"depth", bottom - top},
                        {"middle", (clear_top + clear_bottom) / 2},
                        {"label", columns_of(span.label) <= room ? span.label : ""}});
      return;
    }
    if (span.kind == DiagramSpan::Kind::kHold)
      return spans_.path("hold", fmt::format("M{} {}h-9V{}h9", x, top, bottom));
    const int left = x - kBarWidth / 2 + free_slot(span.lane, top, bottom) * (kBarWidth + 2);
    const std::string_view tone = span.kind == DiagramSpan::Kind::kKey ? "key" : "transaction";
    spans_.box(fmt::format("bar {}", tone), left, top, kBarWidth, std::max(bottom - top, 4));
    // One command can begin several spans, and there is room to name only one.
    if (std::exchange(last_named_, span.first) == span.first) return;
    const int y =
        spans_.text(fmt::format("tag {}", tone), left + 16, top - 9, wrap(span.label, 24, 1));
    spans_.text("outcome", left + 16, y, wrap(span.detail, 25, 1));
  }

  // The longest part of a span that no step is drawn across.
  [[nodiscard]] std::pair<int, int> longest_clearing(const DiagramSpan& span, int bottom) const {
    std::pair<int, int> longest;
    int from = rows_[span.first].bottom;
    for (std::size_t i = span.first + 1; i <= span.last + 1; ++i) {
      const bool past = i > span.last;
      if (!past && std::min(diagram_.steps[i].from, diagram_.steps[i].to) > span.lane) continue;
      const int to = past ? bottom : rows_[i - 1].bottom;
      if (to - from > longest.second - longest.first) longest = {from, to};
      if (!past) from = rows_[i].bottom;
    }
    return longest;
  }

  int free_slot(std::size_t lane, int top, int bottom) {
    int slot = 0;
    const auto is_taken = [&](const Bar& bar) {
      return bar.lane == lane && bar.slot == slot && bar.bottom > top;
    };
    while (std::ranges::any_of(bars_, is_taken)) ++slot;
    bars_.push_back({lane, slot, bottom});
    return slot;
  }

  const Diagram& diagram_;
  std::vector<int> x_;  // By lane.
  int width_ = 0;
  int text_limit_ = 0;
  int bottom_ = 0;
  std::vector<Row> rows_;
  std::vector<Bar> bars_;
  std::optional<std::size_t> last_named_;
  Shapes lanes_;
  Shapes heads_;
  Shapes spans_;
  Json halts_ = Json::array();
};

}  // namespace

std::string to_svg(const Diagram& diagram, bool stands_alone) {
  return render("diagram.svg", Layout(diagram).view(stands_alone));
}

}  // namespace idemsim
