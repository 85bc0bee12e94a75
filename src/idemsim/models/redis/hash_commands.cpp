#include <cmath>

#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

bool put_field(const Call& call, std::string_view field, std::string_view text) {
  return call.keys().put(call.find_or_create(call[1], Kind::kHash), field, text);
}

Reply field_or_nil(const Call& call, std::string_view name) {
  const Member* field = call.member(Kind::kHash, name);
  return field != nullptr ? bulk(field->text) : kNil;
}

Reply hset(const Call& call) {
  if (call.size() % 2 != 0) call.fail_arity();
  std::int64_t added = 0;
  for (std::size_t i = 2; i < call.size(); i += 2) added += put_field(call, call[i], call[i + 1]);
  return integer(added);
}

Reply hmset(const Call& call) {
  hset(call);
  return kOk;
}

Reply hsetnx(const Call& call) {
  return integer(call.member(Kind::kHash, call[2]) == nullptr && put_field(call, call[2], call[3]));
}

Reply hget(const Call& call) { return field_or_nil(call, call[2]); }

Reply hmget(const Call& call) {
  const std::span<Reply> values = call.items(call.size() - 2);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = field_or_nil(call, call[i + 2]);
  return array(values);
}

Reply hstrlen(const Call& call) {
  const Member* field = call.member(Kind::kHash, call[2]);
  return integer(field != nullptr ? field->text.size() : 0);
}

template <bool Names, bool Values>
Reply list_fields(const Call& call) {
  constexpr bool kBoth = Names && Values;
  std::span<Reply> items;
  if (Collection* fields = call.members(Kind::kHash)) {
    items = call.items(fields->size * (kBoth ? 2 : 1));
    auto item = items.begin();
    for (const Member& field : *fields) {
      if (Names) *item++ = bulk(field.name.text);
      if (Values) *item++ = bulk(field.text);
    }
  }
  return Reply::of(kBoth ? Reply::Type::kMap : Reply::Type::kArray, items);
}

Reply hincrby(const Call& call) {
  const std::int64_t step = to_integer(call[3]);
  const Member* field = call.member(Kind::kHash, call[2]);
  std::int64_t value = field ? to_integer(field->text, "ERR hash value is not an integer") : 0;
  put_field(call, call[2], call.add(value, step));
  return integer(value);
}

Reply hincrbyfloat(const Call& call) {
  const auto step = parse_real<long double>(call[3]);
  if (!step) fail(kNotFloat);
  if (std::isinf(*step)) fail("ERR value is NaN or Infinity");
  const Member* field = call.member(Kind::kHash, call[2]);
  const auto value = parse_real<long double>(field != nullptr ? field->text : "0");
  if (!value) fail("ERR hash value is not a float");
  const std::string_view sum = call.add(*value, *step);
  put_field(call, call[2], sum);
  return bulk(sum);
}

}  // namespace

std::span<const Command> hash_commands() {
  static constexpr Command kCommands[] = {
      {"hset", -4, hset, kWrites},
      {"hmset", -4, hmset, kWrites},
      {"hsetnx", 4, hsetnx, kWrites},
      {"hget", 3, hget},
      {"hmget", -3, hmget},
      {"hstrlen", 3, hstrlen},
      {"hexists", 3, has_member<Kind::kHash>},
      {"hlen", 2, count_members<Kind::kHash>},
      {"hdel", -3, remove_members<Kind::kHash>, kWrites},
      {"hgetall", 2, list_fields<true, true>},
      {"hkeys", 2, list_fields<true, false>},
      {"hvals", 2, list_fields<false, true>},
      {"hincrby", 4, hincrby, kWrites},
      {"hincrbyfloat", 4, hincrbyfloat, kWrites},
  };
  return kCommands;
}

}  // namespace idemsim::redis
