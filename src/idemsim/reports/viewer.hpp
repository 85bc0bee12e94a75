// The data behind viewer.js, which shows a diagram and steps through it.
#pragma once

#include <span>
#include <string>

#include "idemsim/reports/diagram.hpp"

namespace idemsim {

struct ViewerEntry {
  const Diagram* diagram;
  std::string label;    // Of its tab.
  std::string command;  // That replays it.
};

// For the <script> element of viewer.html.
std::string viewer_data(std::span<const ViewerEntry> entries);
// A page of one diagram.
std::string to_page(const Diagram& diagram, const std::string& command);

}  // namespace idemsim
