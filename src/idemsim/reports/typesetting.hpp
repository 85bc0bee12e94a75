// Numbers, lines and tables as people read them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/sim/time.hpp"

namespace idemsim {

// At least three significant digits: "0.25", "12.3", "12,345".
std::string figure(double number);
// "31ms", "1.25s", "2m5s"
std::string rough_duration(Duration duration);
std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");

// In the cells of a fixed-width font, of which a Chinese character takes two.
std::size_t columns_of(std::string_view text);
// Breaks at spaces where it can. What does not fit in `lines_max` lines gives way to an ellipsis.
std::vector<std::string> wrap(std::string_view text, std::size_t columns, std::size_t lines_max);

using TextTable = std::vector<std::vector<std::string>>;  // The first row is the head.
// Indented, with the first column to the left and the others to the right.
std::string aligned(const TextTable& table, std::size_t gap = 2);

}  // namespace idemsim
