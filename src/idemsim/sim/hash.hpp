// Hashes that are the same on every compiler and machine, since they reach draws and digests.
#pragma once

#include <cstdint>
#include <string_view>

namespace idemsim {

// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  return mix(state + (value + 1) * 0x9e3779b97f4a7c15);
}

// FNV-1a, which a compiler can fold for a literal.
constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace idemsim
