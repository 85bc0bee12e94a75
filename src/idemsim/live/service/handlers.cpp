#include "idemsim/live/service/handlers.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace idemsim::live {
namespace {

// "order-1" is not in "order-12".
bool mentions(std::string_view text, std::string_view key) {
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const std::size_t end = at + key.size();
    if (end == text.size() || std::isdigit(static_cast<unsigned char>(text[end])) == 0) return true;
  }
  return false;
}

}  // namespace

Site ServiceHandler::take_site(const Engine& engine, std::uint64_t signature) {
  last_step = engine.now();
  return seen.site(actor, ++steps, engine.faults.epoch(), signature);
}

ServiceHandler* guess_handler(const OpenHandlers& open, ServiceHandler* cause,
                              std::span<const std::string> words) {
  const auto names = [&](const ServiceHandler* handler) {
    return handler->request != nullptr &&
           std::ranges::any_of(words, [&](auto& word) { return mentions(word, handler->key); });
  };
  // Best is the one whose key is named, then the cause, then who has waited longest for nothing.
  const auto rank = [&](const ServiceHandler* handler) {
    return std::tuple(!names(handler), handler != cause, handler->calls_open > 0,
                      handler->last_step);
  };
  ServiceHandler* best = cause;
  for (const auto& [id, handler] : open) {
    if (best == nullptr || rank(handler) < rank(best)) best = handler;
  }
  return best;
}

}  // namespace idemsim::live
