#pragma once

#include <chrono>
#include <string>

namespace idemsim::live {

struct ServiceCommand {
  std::string text;  // For sh -c.
  // In real time: how long it may compute after one input, and idle before it listens.
  std::chrono::seconds patience{10};
};

}  // namespace idemsim::live
