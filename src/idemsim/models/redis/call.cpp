#include "idemsim/models/redis/call.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {

void fail(std::string_view text) { throw CommandError{text}; }

void refuse(std::string_view what) {
  throw Unsupported(fmt::format("the Redis model does not support {}", what));
}

std::size_t to_count(std::string_view text) {
  constexpr std::string_view kBadCount = "ERR value is out of range, must be positive";
  const std::int64_t count = to_integer(text, kBadCount);
  if (count < 0) fail(kBadCount);
  return static_cast<std::size_t>(count);
}

std::string_view one_line(Arena& arena, std::string_view text) {
  const std::span<char> line = arena.make_array<char>(text.size());
  std::ranges::replace_copy_if(
      text, line.begin(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return {line.data(), line.size()};
}

std::string_view real_text(Arena& arena, double number) {
  // Scripts mostly pass small whole numbers, which are much quicker to print as such.
  if (number != 0 && std::abs(number) < 1e15 && number == std::trunc(number)) {
    const fmt::format_int digits(static_cast<std::int64_t>(number));
    return arena.copy({digits.data(), digits.size()});
  }
  return arena.copy(fmt::format("{:.17g}", number));
}

Slice::Slice(std::int64_t start, std::int64_t stop, std::size_t size) {
  const auto length = static_cast<std::int64_t>(size);
  if (start < 0) start = std::max<std::int64_t>(start + length, 0);
  stop = stop < 0 ? stop + length : std::min(stop, length - 1);
  if (start > stop) return;
  first = static_cast<std::size_t>(start);
  last = static_cast<std::size_t>(stop) + 1;
}

Collection* Call::members(Kind kind) const {
  const Entry* entry = find(arguments[1], kind);
  return entry != nullptr ? entry->value.members : nullptr;
}

Member* Call::member(Kind kind, std::string_view name) const {
  const Collection* all = members(kind);
  return all != nullptr ? all->find(name) : nullptr;
}

Entry& Call::find_or_create(std::string_view key, Kind kind) const {
  Entry& entry = keys().slot(key);
  if (!entry.exists()) {
    keys().assign(entry, {.kind = kind, .members = &server.arena.make<Collection>(server.arena)});
  }
  if (entry.value.kind != kind) fail(kWrongType);
  return entry;
}

Reply Call::aggregate(Reply::Type type, std::span<const Reply> from) const {
  const std::span<Reply> copy = items(from.size());
  std::ranges::copy(from, copy.begin());
  return Reply::of(type, copy);
}

std::string_view Call::add(std::int64_t& value, std::int64_t step) const {
  if (__builtin_add_overflow(value, step, &value)) {
    fail("ERR increment or decrement would overflow");
  }
  const fmt::format_int digits(value);
  return server.arena.copy({digits.data(), digits.size()});
}

std::string_view Call::add(long double value, long double step) const {
  const long double sum = value + step;
  if (!std::isfinite(sum)) fail("ERR increment would produce NaN or Infinity");
  std::string text = fmt::format("{:.17f}", sum);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : server.arena.copy(text);
}

void Call::fail_naming(std::string_view message) const {
  fail_naming(message, lower_case(arguments[0]));
}

void Call::fail_naming(std::string_view message, std::string_view word) const {
  fail(one_line(server.arena, fmt::format(fmt::runtime(message), word)));
}

void Call::fail_arity() const { fail_naming("ERR wrong number of arguments for '{}' command"); }

}  // namespace idemsim::redis
