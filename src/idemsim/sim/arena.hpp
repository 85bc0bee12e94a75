// Memory that lives for one run. Nothing in it is freed alone, so a late message can always look
// at what it refers to, and a string_view into it stays valid until the run ends.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace idemsim {

// Copies short text without the call and the size dispatch of memcpy.
[[gnu::always_inline]] inline void copy_bytes(char* to, std::string_view text) {
  const char* from = text.data();
  const std::size_t size = text.size();
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

class Arena {
 public:
  static constexpr std::size_t kAlignment = 8;
  static constexpr std::size_t kBytesMax = std::size_t{2} << 30;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Throws InputError past kBytesMax.
  [[gnu::always_inline]] void* allocate(std::size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      open_block(size);
    }
    return std::exchange(next_, next_ + size);
  }

  template <class T, class... Arguments>
  [[gnu::always_inline]] T& make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return *new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  std::span<T> make_array(std::size_t size) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* items = static_cast<T*>(allocate(sizeof(T) * size));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_default_construct_n(items, size);
    return {items, size};
  }

  [[gnu::always_inline]] std::string_view copy(std::string_view text) {
    char* bytes = static_cast<char*>(allocate(text.size()));
    copy_bytes(bytes, text);
    return {bytes, text.size()};
  }

  template <class Texts>
  std::span<const std::string_view> copy_each(const Texts& texts) {
    const std::span<std::string_view> copies = make_array<std::string_view>(texts.size());
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i] = copy(texts[i]);
    return copies;
  }

  std::string_view join(std::string_view prefix, std::integral auto number) {
    constexpr std::size_t kDigitsMax = 20;
    char* bytes = static_cast<char*>(allocate(prefix.size() + kDigitsMax));
    copy_bytes(bytes, prefix);
    char* digits = bytes + prefix.size();
    return {bytes, std::to_chars(digits, digits + kDigitsMax, number).ptr};
  }

  // A run sends the same few leases and retentions again and again.
  std::string_view digits(std::int64_t number) {
    Digits& known = digits_[static_cast<std::uint64_t>(number) * 0x9e3779b97f4a7c15 >> 61];
    if (known.text.empty() || known.number != number) known = {number, join({}, number)};
    return known.text;
  }

  // Forgets everything and keeps the memory for the next run.
  void reset();

 private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    std::size_t size;
  };

  struct Digits {
    std::int64_t number;
    std::string_view text;
  };

  void open_block(std::size_t size);

  char* next_ = nullptr;
  char* end_ = nullptr;
  std::array<Digits, 8> digits_{};
  std::vector<Block> blocks_;
  std::size_t blocks_used_ = 0;
  std::size_t bytes_used_ = 0;
};

}  // namespace idemsim
