#include "idemsim/harness/sweep.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "idemsim/scenarios/fields.hpp"
#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"
#include "idemsim/sim/parallel.hpp"

namespace idemsim {
namespace {

std::vector<std::vector<std::string>> points_of(const std::vector<SweepAxis>& axes) {
  constexpr std::size_t kPointsMax = 1000;
  std::vector<std::vector<std::string>> points(1);
  for (const SweepAxis& axis : axes) {
    if (points.size() * axis.values.size() > kPointsMax)
      throw InputError("--sweep: the values make more than the limit of 1,000 combinations");
    const std::vector<std::vector<std::string>> shorter = std::exchange(points, {});
    for (const std::string& value : axis.values) {
      for (const std::vector<std::string>& point : shorter)
        points.emplace_back(point).push_back(value);
    }
  }
  return points;
}

void refuse_if_fault_is_off(const SweepAxis& axis, const FaultSpecs& faults) {
  const std::vector<std::string> parts = split_list(axis.path, '.');
  if (parts.size() != 3 || !same_name(parts[0], "faults") || faults[fault_kind_named(parts[1])].on)
    return;
  throw InputError(fmt::format("--sweep: {} would change nothing, since that fault is off",
                               quoted_text(axis.path)));
}

}  // namespace

std::vector<SweepAxis> parse_axes(const std::vector<std::string>& texts) {
  std::vector<SweepAxis> axes;
  for (const std::string& text : texts) {
    const std::size_t equals = std::min(text.find('='), text.size());
    SweepAxis axis{boost::trim_copy(text.substr(0, equals)),
                   split_list(text.substr(std::min(equals + 1, text.size())))};
    if (axis.path.empty() || axis.values.empty()) {
      throw InputError(fmt::format("--sweep: {} is not PATH=A,B, such as strategy.lease=5s,30s",
                                   quoted_text(text)));
    }
    const auto is_same = [&](const SweepAxis& other) { return same_name(other.path, axis.path); };
    if (std::ranges::any_of(axes, is_same))
      throw InputError(fmt::format("--sweep: {} is given twice", quoted_text(axis.path)));
    axes.push_back(std::move(axis));
  }
  return axes;
}

void check_points(const std::vector<SweepAxis>& axes, const PointMaker& make_point) {
  for (const std::vector<std::string>& values : points_of(axes)) {
    const Experiment point = make_point(values);
    for (const SweepAxis& axis : axes) refuse_if_fault_is_off(axis, point.scenario.faults);
  }
}

Sweep sweep(std::vector<SweepAxis> axes, const PointMaker& make_point,
            const MeasureOptions& options) {
  check_points(axes, make_point);
  Sweep result{std::move(axes), {}};
  for (std::vector<std::string>& values : points_of(result.axes)) {
    Measurement measurement = measure(make_point(values), options);
    const bool stopped = !measurement.doubts.empty() && is_set(options.interrupt);
    result.points.push_back({std::move(values), std::move(measurement)});
    if (stopped) break;
  }
  return result;
}

}  // namespace idemsim
