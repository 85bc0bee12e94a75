// The steps and settings that several built-in strategies share.
#pragma once

#include <string>
#include <string_view>

#include "idemsim/models/clients/redisson_lock.hpp"
#include "idemsim/models/strategy.hpp"

namespace idemsim::steps {

inline constexpr Setting<Duration> kLease{"lease", std::chrono::seconds(30),
                                          "how long a lock lives"};
inline constexpr Setting<Duration> kRetention{kRetentionName, std::chrono::days(30),
                                              "how long a stored result lives"};
inline constexpr Setting<Duration> kRowRetention{kRetentionName, kDurationMax,
                                                 "how long a key's row lives"};

inline constexpr Setting<bool> kReleaseByScript{
    "release_by_script", false, "compare and delete with EVAL, as before Redis 8.4"};

inline constexpr std::string_view kDedupeTable =
    "CREATE TABLE dedupe (key text PRIMARY KEY, response text, created_at timestamptz NOT NULL "
    "DEFAULT now());";
inline constexpr std::string_view kOrdersTable =
    "CREATE TABLE orders (id text PRIMARY KEY, status text NOT NULL DEFAULT 'new',"
    " fence bigint NOT NULL DEFAULT 0, key text, response text);";
inline constexpr std::string_view kNewOrder = "INSERT INTO orders (id) VALUES ($1)";

// Runs `body` under `SET NX PX`, or answers busy. Releases with a compare-and-delete.
Task<Response> under_redis_lock(Context& ctx, const Request& request, Task<Response> body);
// GET the result; or else the effect, and SET the result.
Task<Response> replay_or_run(Context& ctx, const Request& request);
// SELECT the key; the effect; INSERT the key. Each commits alone.
Task<Response> check_then_insert(Context& ctx, const Request& request);

using TransactionalWork = Task<Response> (*)(Context&, Transaction&, const Request&);
// Claims the key, does `work` and stores its response, in one transaction; or replays.
Task<Response> dedupe_and_replay(Context& ctx, const Request& request, TransactionalWork work);

// The result that a fencing design has stored on the order's row, if any.
Task<std::optional<Response>> fenced_result(Context& ctx, const Request& request);
// Runs the effect if `fence`, an UPDATE that takes the order and the token, changes the row.
Task<Response> run_behind_fence(Context& ctx, const Request& request, std::string_view fence,
                                std::int64_t token);

// A Strategy::issuer: stores a Snowflake id in Redis, with no TTL.
Task<Response> issue_token(Context& ctx, const Request& request);
// Deletes the rows of `table` whose created_at is older than the retention.
BackgroundTask reaper(std::string table);

}  // namespace idemsim::steps
