#include "idemsim/live/sql/server_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace idemsim::live {

ServerTables::ServerTables(Backend& backend) : backend_(backend) {
  ask(fmt::format(R"(
      DROP SCHEMA IF EXISTS public, initial CASCADE;
      CREATE SCHEMA public;
      CREATE SCHEMA initial;
      CREATE FUNCTION initial.report_change() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF OLD IS DISTINCT FROM NEW THEN RAISE NOTICE SQLSTATE '{}'; END IF;
        RETURN NULL;
      END $$)",
                  kRowChangedSqlstate));
}

sql::Result ServerTables::ask(const std::string& script) {
  arena_.reset();
  return backend_.ask(script, arena_);
}

std::vector<std::string> ServerTables::names() {
  const sql::Result tables =
      ask("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = "
          "'r' ORDER BY oid");
  std::vector<std::string> names(tables.count());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = tables.at(i, 0).text();
  return names;
}

void ServerTables::keep_as_initial() {
  restore_script_ = "SELECT;";
  for (const std::string& name : names()) {
    // A trigger that fires after the change takes no lock, as one that fires before it would.
    ask(fmt::format(R"(
        CREATE TABLE initial.{0} AS TABLE public.{0};
        CREATE TRIGGER report_change AFTER INSERT OR UPDATE OR DELETE ON public.{0}
        FOR EACH ROW EXECUTE FUNCTION initial.report_change())",
                    backend_.quote(name)));
    restore_script_ += fmt::format(
        "TRUNCATE public.{0}; INSERT INTO public.{0} OVERRIDING SYSTEM VALUE TABLE initial.{0};",
        backend_.quote(name));
  }
  restore_script_ += ask(R"(
      SELECT string_agg(format('SELECT setval(%L, %s, %L);', quote_ident(sequencename),
                               coalesce(last_value, 1), last_value IS NOT NULL), '')
      FROM pg_sequences)")
                         .text();
  restore_script_.insert(0, "SET LOCAL session_replication_role = replica;");  // No triggers.
  initial_bytes_ = bytes();
}

void ServerTables::restore_initial() { ask(restore_script_); }

sql::Result ServerTables::rows_of(const std::string& table) {
  return ask("TABLE public." + backend_.quote(table));
}

std::map<std::string, std::size_t> ServerTables::count_rows() {
  std::map<std::string, std::size_t> counts;
  for (const std::string& name : names()) {
    counts[name] = static_cast<std::size_t>(
        ask("SELECT count(*) FROM public." + backend_.quote(name)).integer());
  }
  return counts;
}

std::vector<StateEntry> ServerTables::dump() {
  std::vector<StateEntry> entries;
  for (const std::string& name : names()) {
    const sql::Result table = rows_of(name);
    for (std::size_t row = 0; row < table.count(); ++row) {
      entries.push_back(
          {.name = fmt::format("{} #{}", name, row + 1),
           .value = sql::row_to_text(table.columns, table.cells + row * table.columns.size())});
    }
  }
  return entries;
}

std::size_t ServerTables::bytes() {
  std::size_t bytes = 0;
  for (const std::string& name : names()) {
    const sql::Result table = rows_of(name);
    for (const sql::Value& cell : std::span(table.cells, table.count() * table.columns.size()))
      bytes += cell.bytes();
  }
  return bytes;
}

std::size_t ServerTables::bytes_added() {
  return std::max(bytes(), initial_bytes_) - initial_bytes_;
}

}  // namespace idemsim::live
