// A hash table from names to nodes, all in the arena. A node is never removed, only marked absent
// by its owner, so pointers to it last for the run. The table has no order to leak.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "idemsim/sim/arena.hpp"

namespace idemsim::redis {

// Text with its two ends packed into words. They cover a name of up to 16 bytes, which is then
// hashed and compared without a loop.
struct Name {
  Name() = default;
  explicit Name(std::string_view name) : text(name) {
    const std::size_t size = name.size();
    if (size >= 8) {
      head = load<std::uint64_t>(0);
      tail = load<std::uint64_t>(size - 8);
    } else if (size >= 4) {
      head = load<std::uint32_t>(0);
      tail = load<std::uint32_t>(size - 4);
    } else if (size > 0) {
      head = load<std::uint8_t>(0) | load<std::uint8_t>(size / 2) << 8;
      tail = load<std::uint8_t>(size - 1);
    }
  }

  static std::uint64_t scramble(std::uint64_t state, std::uint64_t word) {
    const auto product = static_cast<__uint128_t>(state ^ word) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t state = scramble(text.size(), head);
    for (std::size_t at = 8; at + 8 < text.size(); at += 8) {
      state = scramble(state, load<std::uint64_t>(at));
    }
    return scramble(state, tail);
  }
  bool operator==(const Name& other) const {
    return head == other.head && tail == other.tail && text.size() == other.text.size() &&
           (text.size() <= 16 || text == other.text);
  }

  std::string_view text;
  std::uint64_t head = 0;
  std::uint64_t tail = 0;

 private:
  template <class Word>
  [[nodiscard]] std::uint64_t load(std::size_t at) const {
    Word word;
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  }
};

// Node has the members `Name name` and `Node* chain`.
template <class Node>
class NameTable {
 public:
  NameTable(Arena& arena, std::size_t buckets) { rebuild(arena, buckets); }

  [[nodiscard]] Node* find(const Name& name) const { return find_in(bucket(name), name); }

  // The flag tells whether the node is new.
  [[gnu::always_inline]] std::pair<Node&, bool> find_or_add(Arena& arena, const Name& name) {
    Node*& first = bucket(name);
    if (Node* node = find_in(first, name)) return {*node, false};
    Node& node = arena.make<Node>(name, first);
    first = &node;
    if (++size_ * 2 > buckets_.size()) [[unlikely]] {
      rebuild(arena, buckets_.size() * 4);
    }
    return {node, true};
  }

 private:
  [[nodiscard]] Node*& bucket(const Name& name) const {
    return buckets_[name.hash() & (buckets_.size() - 1)];
  }
  static Node* find_in(Node* node, const Name& name) {
    while (node != nullptr && node->name != name) node = node->chain;
    return node;
  }
  [[gnu::noinline]] void rebuild(Arena& arena, std::size_t count) {
    const std::span<Node*> old = std::exchange(buckets_, arena.make_array<Node*>(count));
    std::ranges::fill(buckets_, nullptr);
    for (Node* next : old) {
      while (Node* node = next) {
        next = node->chain;
        node->chain = std::exchange(bucket(node->name), node);
      }
    }
  }

  std::span<Node*> buckets_;
  std::size_t size_ = 0;
};

}  // namespace idemsim::redis
