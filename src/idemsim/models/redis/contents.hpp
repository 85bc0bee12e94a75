// A store's contents in words, shared by the model and the live store so that both read alike.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "idemsim/models/redis/store.hpp"
#include "idemsim/models/redis/value.hpp"

namespace idemsim::redis {

// As TYPE gives it.
std::string_view kind_name(Kind kind);

// The parts are a string's text, a list's items or a set's members, or else they alternate: a
// hash's fields and values, a sorted set's members and scores. Hashes and sets come out sorted.
std::string describe_value(Kind kind, std::span<const std::string_view> parts);

// Tells the listener how one dump differs from an earlier one, in order of key.
void report_differences(std::span<const StateEntry> before, std::span<const StateEntry> after,
                        Arena& arena, Listener& listener);

}  // namespace idemsim::redis
