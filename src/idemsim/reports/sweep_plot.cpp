#include "idemsim/reports/sweep_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/reports/measurement_report.hpp"
#include "idemsim/reports/typesetting.hpp"

namespace idemsim {
namespace {

// Lines differ in their marks as well as their colours.
constexpr std::array<std::string_view, 4> kMarks{
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-4-4h8v8h-8z", "m0-5 5 9h-10z", "m0-5 5 5-5 5-5-5z"};

class Plot {
 public:
  Plot(const Sweep& sweep, const std::string& property) : sweep_(sweep), property_(property) {
    double least = 1e6;
    double most = 1;
    for (const SweepPoint& point : sweep.points) {
      const Rate rate = rate_at(point);
      least = std::min(least, rate.estimate > 0 ? rate.estimate : rate.high);
      most = std::max(most, rate.high);
    }
    lowest_power_ = static_cast<int>(std::floor(std::log10(least)));
    highest_power_ = std::max(lowest_power_ + 1, static_cast<int>(std::ceil(std::log10(most))));
  }

  [[nodiscard]] Json view(std::span<const SweepPoint> points) const {
    Json plot{{"property", property_}, {"axis", sweep_.axes[0].path}};
    for (int power = lowest_power_; power <= highest_power_; ++power)
      plot["levels"].push_back(tick(y_of(std::pow(10, power)), figure(std::pow(10, power))));
    plot["levels"].push_back(tick(kNone, "none"));
    const std::size_t every = (length() + kTicksMax - 1) / kTicksMax;
    for (std::size_t i = 0; i < length(); i += every) {
      plot["ticks"].push_back(tick(
          x_of(i), joined(wrap(sweep_.axes[0].values[i], 60 / std::min(length(), kTicksMax), 1))));
    }
    for (std::size_t line = 0; line * length() < points.size(); ++line) {
      const std::span<const SweepPoint> rest = points.subspan(line * length());
      plot["lines"].push_back(line_view(rest.first(std::min(length(), rest.size())), line));
    }
    return plot;
  }

  [[nodiscard]] std::size_t length() const { return sweep_.axes[0].values.size(); }

 private:
  // The frame that sweep.html draws.
  static constexpr int kLeft = 76;
  static constexpr int kRight = 512;
  static constexpr int kTop = 12;
  static constexpr int kBottom = 200;
  static constexpr int kNone = 232;
  static constexpr std::size_t kTicksMax = 10;

  static Json tick(int at, const std::string& label) { return {{"at", at}, {"label", label}}; }

  [[nodiscard]] Rate rate_at(const SweepPoint& point) const {
    return point.measurement.rate(point.measurement.of(property_));
  }
  [[nodiscard]] int x_of(std::size_t index) const {
    return kLeft + static_cast<int>((kRight - kLeft) * (2 * index + 1) / (2 * length()));
  }
  [[nodiscard]] int y_of(double rate) const {
    if (rate <= 0) return kNone;
    const double share = (std::log10(rate) - lowest_power_) / (highest_power_ - lowest_power_);
    return std::min(kNone, kBottom - static_cast<int>(std::lround(share * (kBottom - kTop))));
  }

  [[nodiscard]] Json line_view(std::span<const SweepPoint> points, std::size_t style) const {
    std::vector<std::string> names;
    for (std::size_t axis = 1; axis < sweep_.axes.size(); ++axis)
      names.push_back(fmt::format("{} = {}", sweep_.axes[axis].path, points[0].values[axis]));
    Json line{{"name", joined(names)}, {"style", style}, {"mark", kMarks[style]}};
    std::string path;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Rate rate = rate_at(points[i]);
      // Side by side, so that equal points do not hide each other.
      const int x = x_of(i) + 9 * static_cast<int>(style) - (names.empty() ? 0 : 9);
      path += fmt::format("{}{} {}", i == 0 ? 'M' : 'L', x, y_of(rate.estimate));
      line["points"].push_back({{"x", x},
                                {"y", y_of(rate.estimate)},
                                {"low", y_of(rate.low)},
                                {"high", y_of(rate.high)},
                                {"tip", joined(points[i].values) + ": " + to_text(rate)}});
    }
    line["path"] = path;
    return line;
  }

  const Sweep& sweep_;
  const std::string& property_;
  int lowest_power_;
  int highest_power_;
};

}  // namespace

Json plots_of(const Sweep& sweep, const std::string& property) {
  const Plot plot(sweep, property);
  Json plots = Json::array();
  for (std::span<const SweepPoint> rest = sweep.points; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kMarks.size() * plot.length());
    plots.push_back(plot.view(rest.first(count)));
    rest = rest.subspan(count);
  }
  return plots;
}

}  // namespace idemsim
