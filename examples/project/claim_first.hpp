// A strategy that the test and the command line share. It commits the key's row first, and then
// does the work under that row's lock.
#pragma once

#include <idemsim/idemsim.hpp>

inline idemsim::Task<idemsim::Response> claim_then_pay(idemsim::Context& ctx,
                                                       const idemsim::Request& request) {
  co_await ctx.sql.exec("INSERT INTO claims (key) VALUES ($1) ON CONFLICT DO NOTHING", request.key);
  auto tx = co_await ctx.sql.begin();
  auto row =
      co_await tx.exec("SELECT response FROM claims WHERE key = $1 FOR UPDATE NOWAIT", request.key);
  if (!row["response"].null()) co_return idemsim::Response::restore(row.text());
  auto response = co_await ctx.business(tx);
  co_await tx.exec("UPDATE claims SET response = $2 WHERE key = $1", request.key,
                   response.stored());
  co_await tx.commit();
  co_return response;
}

inline idemsim::Strategy claim_first() {
  return {.name = "claim-first",
          .summary = "commits the key's row, and then works under its lock",
          .schema = "CREATE TABLE claims (key text PRIMARY KEY, response text)",
          .handler = claim_then_pay};
}
