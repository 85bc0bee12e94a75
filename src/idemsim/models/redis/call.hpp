// What the code of a command works with: the server, the arguments, and ways to answer.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "idemsim/models/redis/clients.hpp"
#include "idemsim/models/redis/keyspace.hpp"
#include "idemsim/models/redis/scripts.hpp"
#include "idemsim/models/redis/text.hpp"

namespace idemsim::redis {

// The version whose behaviour the model follows, and that it reports to clients.
inline constexpr std::string_view kVersion = "7.0.15";

struct Server {
  explicit Server(Arena& its_arena) : arena(its_arena), keys(its_arena), scripts(*this) {}

  Arena& arena;
  Keyspace keys;
  Clients clients;
  Scripts scripts;
  bool read_only = false;
};

constexpr Reply status(std::string_view text) { return Reply::of(Reply::Type::kStatus, text); }
constexpr Reply error(std::string_view text) { return Reply::of(Reply::Type::kError, text); }
constexpr Reply bulk(std::string_view text) { return Reply::of(Reply::Type::kBulk, text); }
constexpr Reply integer(auto number) { return Reply::of(static_cast<std::int64_t>(number)); }
constexpr Reply array(std::span<const Reply> items) {
  return Reply::of(Reply::Type::kArray, items);
}
inline constexpr Reply kOk = status("OK");
inline constexpr Reply kNil;
inline constexpr Reply kNilArray = Reply::of(Reply::Type::kNilArray);

inline constexpr std::string_view kSyntaxError = "ERR syntax error";
inline constexpr std::string_view kNotInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kNotFloat = "ERR value is not a valid float";
inline constexpr std::string_view kWrongType =
    "WRONGTYPE Operation against a key holding the wrong kind of value";
inline constexpr std::string_view kReadOnly =
    "READONLY You can't write against a read only replica.";

// Ends a command with an error reply. A throw is slow, so it is only for mistakes in the command.
// Errors that correct code meets, such as NOSCRIPT and READONLY, are returned.
struct CommandError {
  std::string_view text;
};
[[noreturn]] void fail(std::string_view text);
// Throws Unsupported.
[[noreturn]] void refuse(std::string_view what);

[[gnu::always_inline]] inline std::int64_t to_integer(std::string_view text,
                                                      std::string_view otherwise = kNotInteger) {
  const auto number = parse_integer(text);
  if (!number) fail(otherwise);
  return *number;
}
// The count of LPOP or ZPOPMIN.
std::size_t to_count(std::string_view text);

// Copies a status or an error into the arena, with spaces for its line breaks.
std::string_view one_line(Arena& arena, std::string_view text);
// A score, as Redis prints it.
std::string_view real_text(Arena& arena, double number);

// Positions from `first` up to but not including `last`.
struct Slice {
  // Both ends count, and a negative one counts from the end.
  Slice(std::int64_t start, std::int64_t stop, std::size_t size);
  std::size_t first = 0;
  std::size_t last = 0;
};

struct Call {
  Server& server;
  Session& session;
  Arguments arguments;

  std::string_view operator[](std::size_t i) const { return arguments[i]; }
  [[nodiscard]] std::size_t size() const { return arguments.size(); }
  [[nodiscard]] Keyspace& keys() const { return server.keys; }
  [[nodiscard]] Client& client() const { return server.clients.of(session); }

  // Null if the key is absent. Fails if it holds another kind.
  [[nodiscard, gnu::always_inline]] Entry* find(std::string_view key, Kind kind) const {
    Entry* entry = keys().find(key);
    if (entry != nullptr && entry->value.kind != kind) fail(kWrongType);
    return entry;
  }
  // Of the first argument's key.
  [[nodiscard]] Collection* members(Kind kind) const;
  [[nodiscard]] Member* member(Kind kind, std::string_view name) const;
  // Makes an empty collection if the key is absent. The caller must then add a member.
  [[nodiscard]] Entry& find_or_create(std::string_view key, Kind kind) const;

  [[nodiscard]] std::span<Reply> items(std::size_t count) const {
    return server.arena.make_array<Reply>(count);
  }
  [[nodiscard]] Reply aggregate(Reply::Type type, std::span<const Reply> from) const;
  [[nodiscard]] Reply aggregate(Reply::Type type, std::initializer_list<Reply> items) const {
    return aggregate(type, std::span(items.begin(), items.size()));
  }

  // These two give the sum as text in the arena.
  [[nodiscard]] std::string_view add(std::int64_t& value, std::int64_t step) const;
  [[nodiscard]] std::string_view add(long double value, long double step) const;

  // The message has {} where the name of the command, or the given word, goes.
  [[noreturn]] void fail_naming(std::string_view message) const;
  [[noreturn]] void fail_naming(std::string_view message, std::string_view word) const;
  [[noreturn]] void fail_arity() const;
};

// Commands that hashes, lists, sets and sorted sets have in common.
template <Kind Which>
Reply count_members(const Call& call) {
  const Collection* members = call.members(Which);
  return integer(members != nullptr ? members->size : 0);
}
template <Kind Which>
Reply has_member(const Call& call) {
  return integer(call.member(Which, call[2]) != nullptr);
}
template <Kind Which>
Reply remove_members(const Call& call) {
  std::int64_t removed = 0;
  for (const std::string_view name : call.arguments.subspan(2)) {
    if (Member* member = call.member(Which, name)) {
      call.keys().remove(*call.keys().find(call[1]), *member);
      ++removed;
    }
  }
  return integer(removed);
}

}  // namespace idemsim::redis
