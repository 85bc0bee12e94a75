// A parameter or a cell. It views its text, which lives until the run ends.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/sim/hash.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim::sql {

class Value {
 public:
  enum class Type : std::uint8_t { kNull, kBoolean, kInteger, kText, kTimestamp, kInterval };

  constexpr Value() = default;
  static constexpr Value of_boolean(bool value) { return {Type::kBoolean, value ? 1 : 0}; }
  static constexpr Value of_integer(std::int64_t value) { return {Type::kInteger, value}; }
  static constexpr Value of_text(std::string_view text) { return Value(text); }
  static constexpr Value of_timestamp(WallTime time) {
    return {Type::kTimestamp, time.time_since_epoch().count()};
  }
  static constexpr Value of_interval(Duration interval) {
    return {Type::kInterval, interval.count()};
  }

  [[nodiscard]] constexpr Type type() const { return type_; }
  [[nodiscard]] constexpr bool null() const { return type_ == Type::kNull; }

  // Each throws std::logic_error for a value of another type.
  [[nodiscard]] bool boolean() const { return number(Type::kBoolean) != 0; }
  [[nodiscard]] std::int64_t integer() const { return number(Type::kInteger); }
  [[nodiscard]] WallTime timestamp() const { return WallTime(interval_of(Type::kTimestamp)); }
  [[nodiscard]] Duration interval() const { return interval_of(Type::kInterval); }
  [[nodiscard]] std::string_view view() const {
    expect(Type::kText);
    return {data_.text, size_};
  }

  // Any value as PostgreSQL prints it; null is the empty string.
  [[nodiscard]] std::string text() const;
  // What it counts for in Database::stored_bytes.
  [[nodiscard]] std::size_t bytes() const {
    if (type_ == Type::kText || type_ == Type::kNull) return size_;
    return type_ == Type::kBoolean ? 1 : sizeof(data_.number);
  }
  [[nodiscard]] std::uint64_t hash() const {
    return type_ == Type::kText ? hash_text(view()) : static_cast<std::uint64_t>(data_.number);
  }

  // As IS NOT DISTINCT FROM: two nulls are equal.
  friend bool operator==(const Value& left, const Value& right) {
    if (left.type_ != right.type_) return false;
    if (left.type_ == Type::kText) return left.view() == right.view();
    return left.data_.number == right.data_.number;
  }
  // Text is ordered by its bytes, and null comes first.
  friend std::strong_ordering operator<=>(const Value& left, const Value& right) {
    if (left.type_ != right.type_) return left.type_ <=> right.type_;
    if (left.type_ == Type::kText) return left.view() <=> right.view();
    return left.data_.number <=> right.data_.number;
  }

 private:
  union Data {
    std::int64_t number;
    const char* text;
  };

  constexpr Value(Type type, std::int64_t number) : type_(type), data_{.number = number} {}
  constexpr explicit Value(std::string_view text)
      : type_(Type::kText),
        size_(static_cast<std::uint32_t>(text.size())),
        data_{.text = text.data()} {}  // NOLINT(bugprone-suspicious-stringview-data-usage)

  void expect(Type type) const {
    if (type_ != type) [[unlikely]] {
      throw_not(type);
    }
  }
  [[nodiscard]] std::int64_t number(Type type) const {
    expect(type);
    return data_.number;
  }
  [[nodiscard]] Duration interval_of(Type type) const { return Duration(number(type)); }
  [[noreturn]] void throw_not(Type wanted) const;

  Type type_ = Type::kNull;
  std::uint32_t size_ = 0;
  Data data_{};
};

// As a literal in SQL text: 'order-1', 7, NULL.
std::string to_literal(const Value& value);

}  // namespace idemsim::sql
