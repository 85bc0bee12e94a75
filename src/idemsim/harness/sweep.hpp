// Measures at every combination of some settings' values.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "idemsim/harness/measure.hpp"

namespace idemsim {

// Reads "strategy.lease=5s,30s" and its like. Throws InputError.
std::vector<SweepAxis> parse_axes(const std::vector<std::string>& texts);

// Makes a point's experiment from its values, one for each axis.
using PointMaker = std::function<Experiment(const std::vector<std::string>& values)>;

// Throws InputError for the first point that is refused.
void check_points(const std::vector<SweepAxis>& axes, const PointMaker& make_point);

// Every point has the same seeds, so that the settings are all that differs. Bad values are refused
// before anything runs.
Sweep sweep(std::vector<SweepAxis> axes, const PointMaker& make_point,
            const MeasureOptions& options = {});

}  // namespace idemsim
