// A Redis reply. Its text and items live until the run ends.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace idemsim::redis {

class Reply {
 public:
  // In RESP2 a map or a set is a flat array, a real is a bulk string, and a push is an array.
  enum class Type : std::uint8_t {
    kNil,
    kNilArray,
    kStatus,
    kError,
    kInteger,
    kBulk,
    kReal,
    kArray,
    kMap,
    kSet,
    kPush,
    // Several replies to one command, as SUBSCRIBE gives for several channels.
    kSeveral,
  };

  constexpr Reply() = default;
  static constexpr Reply of(std::int64_t integer) {
    return {Type::kInteger, 0, {.integer = integer}};
  }
  static constexpr Reply of(Type type, std::string_view text = {}) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is kept beside it.
    return {type, static_cast<std::uint32_t>(text.size()), {.text = text.data()}};
  }
  static constexpr Reply of(Type type, std::span<const Reply> items) {
    return {type, static_cast<std::uint32_t>(items.size()), {.items = items.data()}};
  }

  [[nodiscard]] constexpr Type type() const { return type_; }
  [[nodiscard]] constexpr bool nil() const { return type_ <= Type::kNilArray; }
  [[nodiscard]] constexpr bool error() const { return type_ == Type::kError; }
  // False for nil and for the integer 0, so `if (co_await redis.call("SET", ..., "NX"))` reads
  // well.
  constexpr explicit operator bool() const {
    return type_ == Type::kInteger ? data_.integer != 0 : !nil();
  }

  // An integer reply, or a string that spells one. Throws std::logic_error for anything else.
  [[nodiscard]] std::int64_t integer() const;
  // A status, error or string. Throws std::logic_error for anything else.
  [[nodiscard]] std::string_view view() const {
    if (!has_text()) [[unlikely]] {
      throw_not("a string");
    }
    return {data_.text, size_};
  }
  [[nodiscard]] std::string text() const { return std::string(view()); }
  // Empty unless the reply is an aggregate. A map alternates keys and values.
  [[nodiscard]] std::span<const Reply> items() const {
    return type_ >= Type::kArray ? std::span(data_.items, size_) : std::span<const Reply>();
  }

 private:
  union Data {
    std::int64_t integer;
    const char* text;
    const Reply* items;
  };

  constexpr Reply(Type type, std::uint32_t size, Data data)
      : type_(type), size_(size), data_(data) {}
  [[nodiscard]] constexpr bool has_text() const {
    return type_ >= Type::kStatus && type_ <= Type::kReal && type_ != Type::kInteger;
  }
  [[noreturn]] void throw_not(const char* wanted) const;

  Type type_ = Type::kNil;
  std::uint32_t size_ = 0;
  Data data_{};
};

// One line, close to redis-cli: OK, (nil), 1, pay_1, [a, b], (error) WRONGTYPE ...
std::string to_text(const Reply& reply);

}  // namespace idemsim::redis
