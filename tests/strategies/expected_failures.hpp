// Which properties fail for each strategy "under" each fault, on `payment` with sql-insert.
// D duplicate-effect, L lost-effect, M response-mismatch, W wrong-response, S stuck.
// A small letter is a failure that a default check may miss: it takes five faults, or three whose
// durations fall in a narrow window. The DeepFailures tests stage both.
#pragma once

#include <array>
#include <string_view>

namespace idemsim {

struct ExpectedFailures {
  std::string_view strategy;
  std::string_view by_fault;  // In the order of fault_catalogue().
};

// clang-format off
inline constexpr std::array<ExpectedFailures, 22> kExpectedFailures{{
  //                      drop dupl delay reset part pause stall crash cancel error failov evict r-only skew
  {"none",               "DM   DM   DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    DM     DM"},
  {"lock-only",          "DM   DM   DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    DM     DM"},
  {"check-insert",       "DM   DM   DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    DM     DM"},
  {"lock-check-update",  "M    M    DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    M      DM"},
  {"not-repeat-submit",  "M    M    DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    DM     DM"},
  {"lock-cache",         "-    -    DM    D     DM   DM    DM    D     Dm     D     DM     DM    D      DM"},
  {"watchdog-cache",     "-    -    dm    D     DM   DM    -     D     Dm     D     DM     DM    D      DM"},
  {"redlock-cache",      "-    -    DM    D     DM   DM    DM    D     Dm     D     DM     DM    D      DM"},
  {"token-delete-first", "M    M    M     LM    M    M     M     LM    LM     LM    DLM    M     M      M"},
  {"token-delete-last",  "DM   DM   DM    DM    DM   DM    DM    DM    DM     DM    DLM    DM    DM     DM"},
  {"token-replay",       "-    -    -     S     -    -     -     S     S      S     DMWS   MW    S      -"},
  {"dedupe-table",       "M    M    M     M     M    M     M     M     M      M     M      M     M      M"},
  {"dedupe-replay",      "-    -    -     -     -    -     -     -     -      -     -      -     -      -"},
  {"status-read-write",  "DM   DM   DM    DM    DM   DM    DM    DM    DM     DM    DM     DM    DM     DM"},
  {"status-cas",         "M    M    M     M     M    M     M     M     M      M     M      M     M      M"},
  {"setnx-marker",       "-    -    DM    D     DM   DM    DM    D     D      D     DM     DM    D      DM"},
  {"fence-write",        "-    -    DM    -     DM   DM    DM    -     D      -     DM     DM    -      DM"},
  {"fence-claim",        "-    -    -     -     -    -     -     -     -      -     -      -     -      -"},
  {"powertools",         "-    -    DM    D     DM   DM    DM    D     D      D     DM     DM    D      DM"},
  {"atomic-phases",      "-    -    DM    -     DM   DM    DM    -     -      -     -      -     -      -"},
  {"outbox",             "-    -    -     -     -    -     -     -     -      -     -      -     -      -"},
  {"idempotency-key",    "-    -    -     -     -    -     -     -     -      -     -      -     -      -"},
}};
// clang-format on

}  // namespace idemsim
