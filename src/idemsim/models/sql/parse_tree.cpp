#include "idemsim/models/sql/parse_tree.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <pg_query.h>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

// What users call the fields and nodes that they are most likely to meet.
constexpr auto kFeatureNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"a_array_expr", "arrays"},
    {"a_indirection", "subscripts and field selection"},
    {"agg_distinct", "DISTINCT in an aggregate"},
    {"agg_filter", "FILTER"},
    {"agg_order", "ORDER BY in an aggregate"},
    {"alter_table_stmt", "ALTER TABLE"},
    {"array_bounds", "arrays"},
    {"chain", "AND CHAIN"},
    {"coll_clause", "COLLATE"},
    {"collate_clause", "COLLATE"},
    {"create_function_stmt", "CREATE FUNCTION"},
    {"create_seq_stmt", "CREATE SEQUENCE"},
    {"create_trig_stmt", "CREATE TRIGGER"},
    {"deferrable", "DEFERRABLE"},
    {"distinct_clause", "SELECT DISTINCT"},
    {"do_stmt", "DO"},
    {"drop_stmt", "DROP"},
    {"from_clause", "joins (UPDATE ... FROM)"},
    {"gid", "prepared transactions"},
    {"group_clause", "GROUP BY"},
    {"having_clause", "HAVING"},
    {"indirection", "subscripts and field selection"},
    {"into_clause", "SELECT INTO"},
    {"join_expr", "joins"},
    {"lock_stmt", "LOCK TABLE"},
    {"merge_stmt", "MERGE"},
    {"named_arg_expr", "named arguments"},
    {"nulls_not_distinct", "NULLS NOT DISTINCT"},
    {"op", "UNION, INTERSECT and EXCEPT"},
    {"over", "window functions"},
    {"override", "OVERRIDING"},
    {"pktable", "foreign keys"},
    {"range_function", "functions in FROM"},
    {"range_subselect", "subqueries"},
    {"row_expr", "row constructors"},
    {"sub_link", "subqueries"},
    {"truncate_stmt", "TRUNCATE"},
    {"using_clause", "joins (DELETE ... USING)"},
    {"values_lists", "VALUES outside INSERT"},
    {"variable_show_stmt", "SHOW"},
    {"where_clause", "partial indexes"},
    {"with_clause", "WITH"},
});

[[noreturn]] void refuse_field(const ProtobufCMessage& message, std::string_view field) {
  for (const auto& [key, name] : kFeatureNames) {
    if (key == field) refuse("{}", name);
  }
  refuse("{} ({} in PostgreSQL's parse tree)", field, message.descriptor->short_name);
}

template <class T>
T field_at(const ProtobufCMessage& message, unsigned offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(&message) + offset);
}

bool has_field(const ProtobufCMessage& message, const ProtobufCFieldDescriptor& field) {
  if (field.label == PROTOBUF_C_LABEL_REPEATED)
    return field_at<std::size_t>(message, field.quantifier_offset) > 0;
  switch (field.type) {
    case PROTOBUF_C_TYPE_MESSAGE:
      return field_at<const void*>(message, field.offset) != nullptr;
    case PROTOBUF_C_TYPE_STRING:
      return is_set(field_at<const char*>(message, field.offset));
    // 0 is "undefined", and 1 is the first of PostgreSQL's own values, which is its default.
    case PROTOBUF_C_TYPE_ENUM:
      return field_at<int>(message, field.offset) > 1;
    default:
      return field_at<int>(message, field.offset) != 0;
  }
}

// An upper bound on the depth of the tree, which the parser walks by recursion with no limit.
std::size_t depth_of(std::span<PgQuery__ScanToken* const> tokens) {
  struct Bracket {
    std::size_t run = 0;      // Tokens since the last comma.
    std::size_t inner = 0;    // The deepest bracket among them.
    std::size_t deepest = 0;  // Of the items before that comma.
    std::size_t unions = 0;   // These nest across commas.

    [[nodiscard]] std::size_t item() const { return std::max(deepest, run + inner); }
  };
  std::vector<Bracket> open(1);
  const auto close = [&] {
    const std::size_t depth = open.back().item() + open.back().unions;
    open.pop_back();
    open.back().inner = std::max(open.back().inner, depth);
  };
  for (const PgQuery__ScanToken* token : tokens) {
    const int kind = token->token;
    Bracket& bracket = open.back();
    if (kind == ',' || kind == ';') {
      bracket = {.deepest = bracket.item(), .unions = bracket.unions};
    } else if (kind == PG_QUERY__TOKEN__UNION || kind == PG_QUERY__TOKEN__INTERSECT ||
               kind == PG_QUERY__TOKEN__EXCEPT) {
      ++bracket.unions;
    } else if ((kind == ')' || kind == ']') && open.size() > 1) {
      close();
    } else {
      ++bracket.run;
      if (kind == '(' || kind == '[') open.emplace_back();
    }
  }
  while (open.size() > 1) close();
  return open[0].item() + open[0].unions;
}

const std::uint8_t* bytes_of(const PgQueryProtobuf& buffer) {
  return reinterpret_cast<const std::uint8_t*>(buffer.data);
}

void check_limits(const std::string& text) {
  if (text.size() > kSqlBytesMax) {
    throw InputError(
        fmt::format("SQL text of {} bytes is over the limit of {}", text.size(), kSqlBytesMax));
  }
  if (text.find('\0') != std::string::npos) throw InputError("SQL text holds a zero byte");
  if (text.size() <= kSqlDepthMax) return;
  const PgQueryScanResult scan = pg_query_scan(text.c_str());
  std::size_t depth = 0;
  if (scan.error == nullptr) {
    PgQuery__ScanResult* tokens =
        pg_query__scan_result__unpack(nullptr, scan.pbuf.len, bytes_of(scan.pbuf));
    invariant(tokens != nullptr, "libpg_query reads its own tokens");
    depth = depth_of({tokens->tokens, tokens->n_tokens});
    pg_query__scan_result__free_unpacked(tokens, nullptr);
  }
  pg_query_free_scan_result(scan);
  if (depth > kSqlDepthMax) {
    throw InputError(
        fmt::format("SQL text is {} tokens deep, over the limit of {}", depth, kSqlDepthMax));
  }
}

}  // namespace

ParseTree::ParseTree(std::string_view text) {
  const std::string terminated(text);
  check_limits(terminated);
  const PgQueryProtobufParseResult parsed = pg_query_parse_protobuf(terminated.c_str());
  const std::string message = parsed.error != nullptr ? parsed.error->message : "";
  if (parsed.error == nullptr) {
    tree_.reset(pg_query__parse_result__unpack(nullptr, parsed.parse_tree.len,
                                               bytes_of(parsed.parse_tree)));
  }
  pg_query_free_protobuf_parse_result(parsed);
  if (tree_ == nullptr) throw SqlError("42601", "{}", message);
}

void ParseTree::Free::operator()(PgQuery__ParseResult* tree) const {
  pg_query__parse_result__free_unpacked(tree, nullptr);
}

void handle_only(const ProtobufCMessage& message, std::initializer_list<std::string_view> fields) {
  for (const auto& field : std::span(message.descriptor->fields, message.descriptor->n_fields)) {
    const std::string_view name = field.name;
    if (name == "location" || std::ranges::find(fields, name) != fields.end()) continue;
    if (has_field(message, field)) refuse_field(message, name);
  }
}

void refuse_node(const Node& node) {
  const auto* field = protobuf_c_message_descriptor_get_field(node.base.descriptor, node.node_case);
  refuse_field(node.base, field != nullptr ? field->name : "an empty node");
}

std::string_view enum_name(const ProtobufCEnumDescriptor& values, unsigned value) {
  const std::string_view name =
      protobuf_c_enum_descriptor_get_value(&values, static_cast<int>(value))->name;
  return name.substr(name.find('_') + 1);
}

std::string_view string_in(const Node& node) {
  if (node.node_case != PG_QUERY__NODE__NODE_STRING) refuse_node(node);
  return node.string->sval;
}

Nodes list_in(const Node& node) {
  if (node.node_case != PG_QUERY__NODE__NODE_LIST) refuse_node(node);
  return {node.list->items, node.list->n_items};
}

std::string_view builtin_name(Nodes names) {
  if (names.size() == 2 && string_in(*names[0]) == "pg_catalog") names = names.subspan(1);
  if (names.size() != 1) refuse("the schema {}", string_in(*names[0]));
  return string_in(*names[0]);
}

std::string_view table_name(const PgQuery__RangeVar& relation) {
  handle_only(relation.base, {"schemaname", "relname", "inh", "relpersistence", "alias"});
  const std::string_view schema = relation.schemaname;
  const std::string_view name = relation.relname;
  if (!schema.empty() && schema != "public") refuse("the schema {}", schema);
  if (name.starts_with("pg_")) refuse("the system catalog {}", name);
  if (std::string_view(relation.relpersistence) != "p") refuse("temporary and unlogged tables");
  return name;
}

bool is_system_column(std::string_view name) {
  return name == "ctid" || name == "xmin" || name == "xmax" || name == "cmin" || name == "cmax" ||
         name == "tableoid";
}

ColumnType read_type(const PgQuery__TypeName& name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
      {"bool", Type::kBoolean},
      {"int2", Type::kInt2},
      {"int4", Type::kInt4},
      {"int8", Type::kInt8},
      {"varchar", Type::kVarchar},
      {"text", Type::kText},
      {"uuid", Type::kUuid},
      {"timestamp", Type::kTimestamp},
      {"timestamptz", Type::kTimestampTz},
      {"interval", Type::kInterval},
  });
  handle_only(name.base, {"names", "typmods", "typemod"});
  const std::string_view word = builtin_name({name.names, name.n_names});
  const auto* found = std::ranges::find(kTypes, word, &decltype(kTypes)::value_type::first);
  if (found == kTypes.end()) refuse("the type {}", word == "bpchar" ? "char" : word);
  if (name.n_typmods == 0) return {found->second};

  const Node& modifier = *name.typmods[0];
  if (name.n_typmods == 1 && modifier.node_case == PG_QUERY__NODE__NODE_A_CONST &&
      modifier.a_const->val_case == PG_QUERY__A__CONST__VAL_IVAL) {
    const std::int32_t size = modifier.a_const->ival->ival;
    constexpr std::int32_t kVarcharMax = 10 << 20;
    if (found->second == Type::kVarchar && size >= 1 && size <= kVarcharMax) {
      return {Type::kVarchar, static_cast<std::uint32_t>(size)};
    }
    // Time is in whole milliseconds, which these precisions keep.
    if (is_timestamp(found->second) && size >= 3) return {found->second};
  }
  refuse("this modifier of the type {}", word);
}

}  // namespace idemsim::sql
