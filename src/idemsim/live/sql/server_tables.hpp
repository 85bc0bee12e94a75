// The tables of the real server, seen from a connection of idemsim's own.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "idemsim/live/sql/backend.hpp"
#include "idemsim/sim/state_entry.hpp"

namespace idemsim::live {

class ServerTables {
 public:
  // Drops all that the server holds.
  explicit ServerTables(Backend& backend);

  // Saves the present rows and sequences, and has every change of a row reported from now on.
  void keep_as_initial();
  void restore_initial();

  std::map<std::string, std::size_t> count_rows();
  std::vector<StateEntry> dump();
  std::size_t bytes_added();

 private:
  sql::Result ask(const std::string& script);
  std::vector<std::string> names();
  sql::Result rows_of(const std::string& table);
  std::size_t bytes();

  Backend& backend_;
  Arena arena_;  // Holds the latest answer only.
  std::string restore_script_;
  std::size_t initial_bytes_ = 0;
};

}  // namespace idemsim::live
