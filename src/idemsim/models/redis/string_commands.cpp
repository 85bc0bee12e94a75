// Strings and counters.
#include "idemsim/models/redis/commands.hpp"
#include "idemsim/models/redis/expiry.hpp"

namespace idemsim::redis {
namespace {

enum class Condition : std::uint8_t { kAlways, kAbsent, kPresent, kEqual, kNotEqual };

// The options of SET and GETEX.
struct SetOptions {
  Condition condition = Condition::kAlways;
  bool get = false;
  bool no_new_expiry = false;  // KEEPTTL for SET, PERSIST for GETEX.
  bool timed = false;
  TimeForm form = TimeForm::kPx;
  std::string_view amount;
  std::string_view compared;

  [[nodiscard]] std::int64_t expiry(const Call& call) const {
    return timed ? to_expiry(call, form, to_integer(amount), 1) : kNoExpiry;
  }
  void require(Condition wanted) {
    if (condition != Condition::kAlways && condition != wanted) fail(kSyntaxError);
    condition = wanted;
  }
};

inline std::optional<TimeForm> time_form(std::string_view word) {
  if (is_keyword(word, "px")) return TimeForm::kPx;
  if (is_keyword(word, "ex")) return TimeForm::kEx;
  if (is_keyword(word, "pxat")) return TimeForm::kPxAt;
  if (is_keyword(word, "exat")) return TimeForm::kExAt;
  return std::nullopt;
}

inline std::optional<Condition> comparison(std::string_view word) {
  if (is_keyword(word, "ifeq")) return Condition::kEqual;
  if (is_keyword(word, "ifne")) return Condition::kNotEqual;
  if (is_keyword(word, "ifdeq") || is_keyword(word, "ifdne")) refuse("IFDEQ and IFDNE");
  return std::nullopt;
}

template <bool ForSet>
[[gnu::always_inline]] inline SetOptions parse_set_options(const Call& call) {
  SetOptions options;
  for (std::size_t i = ForSet ? 3 : 2; i < call.size(); ++i) {
    const std::string_view word = call[i];
    const bool has_value = i + 1 < call.size();
    if (ForSet && is_keyword(word, "nx")) {
      options.require(Condition::kAbsent);
    } else if (const auto form = time_form(word); form && has_value) {
      if (options.timed && options.form != *form) fail(kSyntaxError);
      options.timed = true;
      options.form = *form;
      options.amount = call[++i];
    } else if (ForSet && is_keyword(word, "xx")) {
      options.require(Condition::kPresent);
    } else if (ForSet && is_keyword(word, "get")) {
      options.get = true;
    } else if (is_keyword(word, ForSet ? "keepttl" : "persist")) {
      options.no_new_expiry = true;
    } else if (const auto test = ForSet && has_value ? comparison(word) : std::nullopt) {
      options.require(*test);
      options.compared = call[++i];
    } else {
      fail(kSyntaxError);
    }
  }
  if (options.timed && options.no_new_expiry) fail(kSyntaxError);
  return options;
}

Reply text_or_nil(const Entry* entry) {
  if (entry == nullptr || !entry->exists()) return kNil;
  if (entry->value.kind != Kind::kString) fail(kWrongType);
  return bulk(entry->value.text);
}

[[gnu::always_inline]] inline bool holds(Condition condition, const Entry& entry,
                                         std::string_view compared) {
  if (condition == Condition::kAlways) return true;
  if (condition == Condition::kAbsent) return !entry.exists();
  if (condition == Condition::kPresent) return entry.exists();
  const Reply current = text_or_nil(&entry);
  const bool equal = !current.nil() && Name(current.view()) == Name(compared);
  return equal == (condition == Condition::kEqual);
}

[[gnu::always_inline]] inline void store_text(const Call& call, Entry& entry, std::string_view text,
                                              std::int64_t expires = kNoExpiry) {
  call.keys().assign(entry, {Kind::kString, expires, text});
}

Reply set(const Call& call) {
  const SetOptions options = parse_set_options<true>(call);
  const std::int64_t expires = options.expiry(call);
  Entry& entry = call.keys().slot(call[1]);
  const Reply old = options.get ? text_or_nil(&entry) : kNil;
  if (!holds(options.condition, entry, options.compared)) return old;
  store_text(call, entry, call[2], options.no_new_expiry ? entry.value.expires : expires);
  if (expires < call.keys().now()) call.keys().erase(entry);
  return options.get ? old : kOk;
}

Reply setnx(const Call& call) {
  Entry& entry = call.keys().slot(call[1]);
  if (entry.exists()) return integer(0);
  store_text(call, entry, call[2]);
  return integer(1);
}

template <TimeForm Form>
Reply setex(const Call& call) {
  const std::int64_t expires = to_expiry(call, Form, to_integer(call[2]), 1);
  store_text(call, call.keys().slot(call[1]), call[3], expires);
  return kOk;
}

Reply get(const Call& call) { return text_or_nil(call.keys().find(call[1])); }

Reply getset(const Call& call) {
  Entry& entry = call.keys().slot(call[1]);
  const Reply old = text_or_nil(&entry);
  store_text(call, entry, call[2]);
  return old;
}

Reply getdel(const Call& call) {
  Entry* entry = call.keys().find(call[1]);
  const Reply old = text_or_nil(entry);
  if (entry != nullptr) call.keys().erase(*entry);
  return old;
}

Reply getex(const Call& call) {
  const SetOptions options = parse_set_options<false>(call);
  Entry* entry = call.find(call[1], Kind::kString);
  if (entry == nullptr) return kNil;
  const Reply text = bulk(entry->value.text);
  if (options.timed || (options.no_new_expiry && entry->value.expires != kNoExpiry)) {
    expire_at(call.keys(), *entry, options.expiry(call));
  }
  return text;
}

Reply delex(const Call& call) {
  if (call.size() != 2 && call.size() != 4) call.fail_arity();
  Entry* entry = call.keys().find(call[1]);
  if (entry == nullptr) return integer(0);
  if (call.size() == 4) {
    if (entry->value.kind != Kind::kString) {
      fail("ERR Key should be of string type if conditions are specified");
    }
    const auto condition = comparison(call[2]);
    if (!condition) fail("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    if (!holds(*condition, *entry, call[3])) return integer(0);
  }
  call.keys().erase(*entry);
  return integer(1);
}

Reply mget(const Call& call) {
  const std::span<Reply> values = call.items(call.size() - 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Entry* entry = call.keys().find(call[i + 1]);
    if (entry != nullptr && entry->value.kind == Kind::kString) values[i] = bulk(entry->value.text);
  }
  return array(values);
}

Reply mset(const Call& call) {
  if (call.size() % 2 == 0) call.fail_arity();
  for (std::size_t i = 1; i < call.size(); i += 2) {
    store_text(call, call.keys().slot(call[i]), call[i + 1]);
  }
  return kOk;
}

Reply msetnx(const Call& call) {
  if (call.size() % 2 == 0) call.fail_arity();
  for (std::size_t i = 1; i < call.size(); i += 2) {
    if (call.keys().find(call[i]) != nullptr) return integer(0);
  }
  mset(call);
  return integer(1);
}

Reply append(const Call& call) {
  Entry& entry = call.keys().slot(call[1]);
  const std::string_view old = text_or_nil(&entry).nil() ? "" : entry.value.text;
  const std::span<char> joined = call.server.arena.make_array<char>(old.size() + call[2].size());
  copy_bytes(joined.data(), old);
  copy_bytes(joined.data() + old.size(), call[2]);
  store_text(call, entry, {joined.data(), joined.size()}, entry.value.expires);
  return integer(joined.size());
}

Reply string_length(const Call& call) {
  const Entry* entry = call.find(call[1], Kind::kString);
  return integer(entry != nullptr ? entry->value.text.size() : 0);
}

Reply increment(const Call& call, std::int64_t step) {
  Entry& entry = call.keys().slot(call[1]);
  std::int64_t value = text_or_nil(&entry).nil() ? 0 : to_integer(entry.value.text);
  store_text(call, entry, call.add(value, step), entry.value.expires);
  return integer(value);
}

Reply incr(const Call& call) { return increment(call, 1); }
Reply decr(const Call& call) { return increment(call, -1); }
Reply incrby(const Call& call) { return increment(call, to_integer(call[2])); }

Reply decrby(const Call& call) {
  const std::int64_t step = to_integer(call[2]);
  if (step == INT64_MIN) fail("ERR decrement would overflow");
  return increment(call, -step);
}

Reply incrbyfloat(const Call& call) {
  Entry& entry = call.keys().slot(call[1]);
  const auto value = parse_real<long double>(text_or_nil(&entry).nil() ? "0" : entry.value.text);
  const auto step = parse_real<long double>(call[2]);
  if (!value || !step) fail(kNotFloat);
  store_text(call, entry, call.add(*value, *step), entry.value.expires);
  return bulk(entry.value.text);
}

}  // namespace

std::span<const Command> string_commands() {
  static constexpr Command kCommands[] = {
      {"set", -3, set, kWrites},
      {"get", 2, get},
      {"delex", -2, delex, kWrites},
      {"setnx", 3, setnx, kWrites},
      {"setex", 4, setex<TimeForm::kEx>, kWrites},
      {"psetex", 4, setex<TimeForm::kPx>, kWrites},
      {"getset", 3, getset, kWrites},
      {"getdel", 2, getdel, kWrites},
      {"getex", -2, getex, kWrites},
      {"mget", -2, mget},
      {"mset", -3, mset, kWrites},
      {"msetnx", -3, msetnx, kWrites},
      {"append", 3, append, kWrites},
      {"strlen", 2, string_length},
      {"incr", 2, incr, kWrites},
      {"decr", 2, decr, kWrites},
      {"incrby", 3, incrby, kWrites},
      {"decrby", 3, decrby, kWrites},
      {"incrbyfloat", 3, incrbyfloat, kWrites},
  };
  return kCommands;
}

}  // namespace idemsim::redis
