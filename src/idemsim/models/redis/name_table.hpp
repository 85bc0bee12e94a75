// A hash table from names to nodes, all in the arena. A node is never removed, only marked absent
// by its owner, so pointers to it last for the run. No hash order is visible.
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
  [[gnu::always_inline]] explicit Name(std::string_view name) : text(name) {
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
  [[nodiscard, gnu::always_inline]] std::uint64_t hash() const {
    std::uint64_t state = scramble(text.size(), head);
    for (std::size_t at = 8; at + 8 < text.size(); at += 8) {
      state = scramble(state, load<std::uint64_t>(at));
    }
    return scramble(state, tail);
  }
  [[gnu::always_inline]] bool operator==(const Name& other) const {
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

// A Node is made from a Name, which it keeps as `name`.
template <class Node>
class NameTable {
 public:
  // The capacity is a power of two.
  NameTable(Arena& arena, std::size_t capacity) { rebuild(arena, capacity); }

  [[nodiscard, gnu::always_inline]] Node* find(std::string_view text) const {
    const Name name(text);
    const Slot& slot = probe(name, tag_of(name));
    return slot.tag != 0 ? nodes_[slot.node] : nullptr;
  }

  [[gnu::always_inline]] Node& find_or_add(Arena& arena, std::string_view text) {
    const Name name(text);
    const std::uint32_t tag = tag_of(name);
    Slot& slot = probe(name, tag);
    if (slot.tag != 0) return *nodes_[slot.node];
    Node* node = new (arena.allocate(sizeof(Node))) Node{name};
    slot = {tag, size_};
    nodes_[size_++] = node;
    if (size_ == nodes_.size()) [[unlikely]] {
      rebuild(arena, nodes_.size() * 4);
    }
    return *node;
  }

  // In order of first use.
  [[nodiscard]] std::span<Node* const> nodes() const { return nodes_.first(size_); }

 private:
  // The tag spares a large table the cache misses of visiting other names' nodes.
  struct Slot {
    std::uint32_t tag;  // 0 if the slot is free.
    std::uint32_t node;
  };

  [[gnu::always_inline]] static std::uint32_t tag_of(const Name& name) {
    return static_cast<std::uint32_t>(name.hash()) | 1U << 31;
  }
  [[nodiscard, gnu::always_inline]] Slot& probe(const Name& name, std::uint32_t tag) const {
    for (std::size_t at = tag;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.tag == 0 || (slot.tag == tag && nodes_[slot.node]->name == name)) return slot;
    }
  }
  [[gnu::noinline]] void rebuild(Arena& arena, std::size_t capacity) {
    const std::span<Node*> nodes = arena.make_array<Node*>(capacity);
    std::ranges::copy(nodes_, nodes.begin());
    nodes_ = nodes;
    const std::span<Slot> old = std::exchange(slots_, arena.make_array<Slot>(capacity * 2));
    std::memset(slots_.data(), 0, slots_.size_bytes());
    for (const Slot& slot : old) {
      if (slot.tag == 0) continue;
      std::size_t at = slot.tag;
      while (slots_[at & (slots_.size() - 1)].tag != 0) ++at;
      slots_[at & (slots_.size() - 1)] = slot;
    }
  }

  std::span<Slot> slots_;
  std::span<Node*> nodes_;
  std::uint32_t size_ = 0;
};

}  // namespace idemsim::redis
