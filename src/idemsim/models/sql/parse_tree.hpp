// PostgreSQL's own parser, and the guard that keeps any part of its tree from being ignored.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

#include <pg_query/pg_query.pb-c.h>

#include "idemsim/models/sql/types.hpp"

namespace idemsim::sql {

using Node = PgQuery__Node;
using Nodes = std::span<Node* const>;

inline constexpr std::size_t kSqlBytesMax = std::size_t{256} << 10;
// In tokens, along one path through the brackets and between two commas.
inline constexpr std::size_t kSqlDepthMax = 500;

class ParseTree {
 public:
  // Throws SqlError for bad syntax, and InputError past the limits above.
  explicit ParseTree(std::string_view text);

  [[nodiscard]] std::span<PgQuery__RawStmt* const> statements() const {
    return {tree_->stmts, tree_->n_stmts};
  }

 private:
  struct Free {
    void operator()(PgQuery__ParseResult* tree) const;
  };
  std::unique_ptr<PgQuery__ParseResult, Free> tree_;
};

// Refuses, by name, any field of the message that is set and is not among those listed.
void handle_only(const ProtobufCMessage& message, std::initializer_list<std::string_view> fields);
// Refuses a node by the name of its kind.
[[noreturn]] void refuse_node(const Node& node);
// A value's name without its prefix: "LIKE" for AEXPR_LIKE.
std::string_view enum_name(const ProtobufCEnumDescriptor& values, unsigned value);

inline bool is_set(const char* text) { return *text != '\0'; }
std::string_view string_in(const Node& node);
Nodes list_in(const Node& node);
// The name of a function, operator or type, with or without "pg_catalog.".
std::string_view builtin_name(Nodes names);
std::string_view table_name(const PgQuery__RangeVar& relation);
bool is_system_column(std::string_view name);
ColumnType read_type(const PgQuery__TypeName& name);

}  // namespace idemsim::sql
