#include "idemsim/models/strategies/catalogue.hpp"

namespace idemsim {

const std::vector<Strategy>& builtin_strategies() {
  static const std::vector<Strategy> kStrategies{
      none::strategy(),
      lock_only::strategy(),
      check_insert::strategy(),
      lock_check_update::strategy(),
      not_repeat_submit::strategy(),
      lock_cache::strategy(),
      watchdog_cache::strategy(),
      redlock_cache::strategy(),
      token_delete_first::strategy(),
      token_delete_last::strategy(),
      token_replay::strategy(),
      dedupe_table::strategy(),
      dedupe_replay::strategy(),
      status_read_write::strategy(),
      status_cas::strategy(),
      setnx_marker::strategy(),
      fence_write::strategy(),
      fence_claim::strategy(),
      powertools::strategy(),
      atomic_phases::strategy(),
      outbox::strategy(),
      idempotency_key::strategy(),
  };
  return kStrategies;
}

}  // namespace idemsim
