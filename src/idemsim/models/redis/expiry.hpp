// The four ways in which a command can state an expiry.
#pragma once

#include <algorithm>
#include <cstdint>

#include "idemsim/models/redis/call.hpp"

namespace idemsim::redis {

enum class TimeForm : std::uint8_t { kEx, kPx, kExAt, kPxAt };

constexpr bool in_seconds(TimeForm form) {
  return form == TimeForm::kEx || form == TimeForm::kExAt;
}
constexpr bool is_relative(TimeForm form) { return form == TimeForm::kEx || form == TimeForm::kPx; }

// The last millisecond of the key's life. Fails if `amount` is below `least`, or on overflow.
inline std::int64_t to_expiry(const Call& call, TimeForm form, std::int64_t amount,
                              std::int64_t least) {
  if (amount < least || __builtin_mul_overflow(amount, in_seconds(form) ? 1000 : 1, &amount) ||
      __builtin_add_overflow(amount, is_relative(form) ? call.keys().now() : 0, &amount)) {
    call.fail_naming("ERR invalid expire time in '{}' command");
  }
  return std::min(amount, kNoExpiry - 1);
}

// As EXPIRE does it: a time that is not in the future deletes the key.
inline void expire_at(Keyspace& keys, Entry& entry, std::int64_t expires) {
  if (expires <= keys.now()) {
    keys.erase(entry);
  } else {
    keys.set_expiry(entry, expires);
  }
}

}  // namespace idemsim::redis
