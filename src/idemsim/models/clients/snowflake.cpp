#include "idemsim/models/clients/snowflake.hpp"

namespace idemsim {
namespace {

constexpr WallTime kSnowflakeEpoch{Duration(1'288'834'974'657)};
constexpr std::int64_t kSequenceMax = 4095;

struct SnowflakeState {
  WallTime last{};
  std::int64_t sequence = 0;
};

}  // namespace

Task<std::int64_t> next_snowflake(Context& ctx) {
  auto& state = ctx.memory<SnowflakeState>();
  WallTime now = ctx.now();
  while (now == state.last && state.sequence == kSequenceMax) {
    co_await Context::sleep(Duration(1));
    now = ctx.now();
  }
  if (now < state.last) co_await ctx.raise("the clock moved backwards");
  state.sequence = now == state.last ? state.sequence + 1 : 0;
  state.last = now;
  co_return (now - kSnowflakeEpoch).count() << 22 | std::int64_t{ctx.worker_id()} << 12 |
      state.sequence;
}

}  // namespace idemsim
