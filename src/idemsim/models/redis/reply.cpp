#include "idemsim/models/redis/reply.hpp"

#include <stdexcept>

#include <fmt/core.h>

#include "idemsim/models/redis/text.hpp"

namespace idemsim::redis {

std::int64_t Reply::integer() const {
  if (type_ == Type::kInteger) return data_.integer;
  if (has_text()) {
    if (const auto number = parse_integer(view())) return *number;
  }
  throw_not("an integer");
}

void Reply::throw_not(const char* wanted) const {
  throw std::logic_error(fmt::format("the Redis reply {} is not {}", to_text(*this), wanted));
}

std::string to_text(const Reply& reply) {
  if (reply.nil()) return "(nil)";
  if (reply.error()) return "(error) " + reply.text();
  if (reply.type() == Reply::Type::kInteger) return std::to_string(reply.integer());
  if (reply.type() < Reply::Type::kArray) return reply.text();
  std::string text = "[";
  for (const Reply& item : reply.items()) {
    if (&item != reply.items().data()) text += ", ";
    text += to_text(item);
  }
  return text + "]";
}

}  // namespace idemsim::redis
