#include "idemsim/sim/response.hpp"

#include <array>

#include <fmt/core.h>

#include "idemsim/sim/ids.hpp"

namespace idemsim {
namespace {

constexpr std::array<std::string_view, 4> kStatusNames{"done", "duplicate", "failed", "retryable"};
constexpr char kStatusMark = '!';

}  // namespace

std::string_view name_of(Status status) { return kStatusNames[raw(status)]; }

std::string to_text(Status status, std::string_view body) {
  if (status == Status::kRetryable && body == "busy") return "busy";
  return fmt::format("{}{}{}", name_of(status), body.empty() ? "" : " ", body);
}

std::string Response::stored() const {
  if (status == Status::kDone && !body.starts_with(kStatusMark)) return body;
  return fmt::format("{}{} {}", kStatusMark, name_of(status), body);
}

Response Response::restore(std::string_view stored) {
  const std::size_t space = stored.starts_with(kStatusMark) ? stored.find(' ') : stored.npos;
  for (std::uint8_t i = 0; space != stored.npos && i < kStatusNames.size(); ++i) {
    if (stored.substr(1, space - 1) != kStatusNames[i]) continue;
    return {Status{i}, std::string(stored.substr(space + 1))};
  }
  return done(std::string(stored));
}

}  // namespace idemsim
