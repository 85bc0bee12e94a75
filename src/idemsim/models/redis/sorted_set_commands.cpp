// Sorted sets. A member finds its place by a walk from the high end, which is one step for the
// timestamps that locks and rate limiters use as scores.
#include <cmath>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

#include "idemsim/models/redis/commands.hpp"

namespace idemsim::redis {
namespace {

using Members = std::vector<Member*>;

double to_score(std::string_view text) {
  const auto score = parse_real<double>(text);
  if (!score) fail(kNotFloat);
  return *score;
}

Reply score_reply(const Call& call, double score) {
  return Reply::of(Reply::Type::kReal, real_text(call.server.arena, score));
}

void set_score(const Call& call, std::string_view name, double score) {
  Entry& entry = call.find_or_create(call[1], Kind::kSortedSet);
  Member& member = call.keys().member(entry, name);
  const Member* ring = &entry.value.members->ring;
  Member* after = ring->previous;
  while (after != ring && std::tie(after->score, after->name.text) >= std::tie(score, name)) {
    after = after->previous;
  }
  // Adding zero turns -0 into 0, as the compact form of a small sorted set does.
  call.keys().place(entry, member, *after, {}, score + 0.0);
}

struct AddOptions {
  bool nx = false;
  bool xx = false;
  bool gt = false;
  bool lt = false;
  bool ch = false;
  bool incr = false;

  bool take(std::string_view word) {
    for (const auto& [keyword, flag] : {std::pair<std::string_view, bool*>{"nx", &nx},
                                        {"xx", &xx},
                                        {"gt", &gt},
                                        {"lt", &lt},
                                        {"ch", &ch},
                                        {"incr", &incr}}) {
      if (is_keyword(word, keyword)) return *flag = true;
    }
    return false;
  }
};

Reply add_scores(const Call& call, AddOptions options) {
  Arguments pairs = call.arguments.subspan(2);
  while (!pairs.empty() && options.take(pairs[0])) pairs = pairs.subspan(1);
  if (pairs.empty() || pairs.size() % 2 != 0) fail(kSyntaxError);
  if (options.nx && options.xx) fail("ERR XX and NX options at the same time are not compatible");
  if (options.nx + options.gt + options.lt > 1) {
    fail("ERR GT, LT, and/or NX options at the same time are not compatible");
  }
  if (options.incr && pairs.size() > 2) {
    fail("ERR INCR option supports a single increment-element pair");
  }
  const std::span<double> scores = call.server.arena.make_array<double>(pairs.size() / 2);
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = to_score(pairs[i * 2]);

  std::int64_t count = 0;
  Reply sum = kNil;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const std::string_view name = pairs[i * 2 + 1];
    const Member* old = call.member(Kind::kSortedSet, name);
    if (old != nullptr ? options.nx : options.xx) continue;
    double score = scores[i];
    if (old != nullptr) {
      if (options.incr) score += old->score;
      if (std::isnan(score)) fail("ERR resulting score is not a number (NaN)");
      if ((options.gt && score <= old->score) || (options.lt && score >= old->score)) continue;
    }
    if (options.incr) sum = score_reply(call, score);
    if (old != nullptr && old->score == score) continue;
    count += old == nullptr || options.ch;
    set_score(call, name, score);
  }
  return options.incr ? sum : integer(count);
}

Reply zadd(const Call& call) { return add_scores(call, {}); }
Reply zincrby(const Call& call) { return add_scores(call, {.incr = true}); }

Reply zscore(const Call& call) {
  const Member* member = call.member(Kind::kSortedSet, call[2]);
  return member != nullptr ? score_reply(call, member->score) : kNil;
}

template <bool Reverse>
Reply zrank(const Call& call) {
  const Member* member = call.member(Kind::kSortedSet, call[2]);
  if (member == nullptr) return kNil;
  const Member* ring = &call.members(Kind::kSortedSet)->ring;
  std::int64_t rank = -1;
  for (; member != ring; member = Reverse ? member->next : member->previous) ++rank;
  return integer(rank);
}

struct ScoreBound {
  explicit ScoreBound(std::string_view text) : open(text.starts_with('(')) {
    const std::string number(text.substr(open ? 1 : 0));
    char* end = nullptr;
    score = std::strtod(number.c_str(), &end);
    if (*end != '\0' || std::isnan(score)) fail("ERR min or max is not a float");
  }
  bool open;
  double score = 0;
};

struct Selection {
  bool by_score = false;
  bool reverse = false;
  std::int64_t offset = 0;
  std::int64_t limit = -1;
};

Members select_by_score(const Call& call, Selection selection) {
  const ScoreBound from(call[2]);
  const ScoreBound to(call[3]);
  Collection* all = call.members(Kind::kSortedSet);
  Members members;
  if (all == nullptr || selection.offset < 0) return members;
  const auto precedes = [&](double a, double b, bool strictly) {
    return a == b ? !strictly : (a < b) != selection.reverse;
  };
  const auto step = selection.reverse ? &Member::previous : &Member::next;
  for (Member* at = all->ring.*step; at != &all->ring; at = at->*step) {
    if (std::ssize(members) == selection.limit || !precedes(at->score, to.score, to.open)) break;
    if (precedes(from.score, at->score, from.open) && selection.offset-- <= 0)
      members.push_back(at);
  }
  return members;
}

Members select_by_rank(const Call& call, std::int64_t start, std::int64_t stop, bool reverse) {
  const Collection* all = call.members(Kind::kSortedSet);
  if (all == nullptr) return {};
  const Slice slice(start, stop, all->size);
  Members members(slice.last - slice.first);
  Member* at = &all->at(reverse ? all->size - 1 - slice.first : slice.first);
  for (Member*& member : members) member = std::exchange(at, reverse ? at->previous : at->next);
  return members;
}

Members select_members(const Call& call, Selection selection) {
  if (selection.by_score) return select_by_score(call, selection);
  const std::int64_t start = to_integer(call[2]);
  return select_by_rank(call, start, to_integer(call[3]), selection.reverse);
}

Reply members_reply(const Call& call, const Members& members, bool scores, bool paired) {
  std::vector<Reply> items;
  for (const Member* member : members) {
    const Reply name = bulk(member->name.text);
    if (scores && paired) {
      items.push_back(
          call.aggregate(Reply::Type::kArray, {name, score_reply(call, member->score)}));
      continue;
    }
    items.push_back(name);
    if (scores) items.push_back(score_reply(call, member->score));
  }
  return call.aggregate(Reply::Type::kArray, items);
}

// Only ZRANGE itself takes BYSCORE and REV. Its older forms have them in their names.
template <bool ByScore, bool Reverse>
Reply zrange(const Call& call) {
  constexpr bool kGeneral = !ByScore && !Reverse;
  Selection selection{ByScore, Reverse};
  bool scores = false;
  for (std::size_t i = 4; i < call.size(); ++i) {
    if (is_keyword(call[i], "withscores")) {
      scores = true;
    } else if (is_keyword(call[i], "limit") && i + 2 < call.size()) {
      selection.offset = to_integer(call[++i]);
      selection.limit = to_integer(call[++i]);
    } else if (kGeneral && !selection.reverse && is_keyword(call[i], "rev")) {
      selection.reverse = true;
    } else if (kGeneral && !selection.by_score && is_keyword(call[i], "byscore")) {
      selection.by_score = true;
    } else if (kGeneral && !selection.by_score && is_keyword(call[i], "bylex")) {
      refuse("ZRANGE BYLEX");
    } else {
      fail(kSyntaxError);
    }
  }
  if (selection.limit != -1 && !selection.by_score) {
    fail("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  return members_reply(call, select_members(call, selection), scores, call.session.protocol == 3);
}

Reply zcount(const Call& call) { return integer(select_by_score(call, {}).size()); }

void remove_selected(const Call& call, const Members& members) {
  for (Member* member : members) call.keys().remove(*call.keys().find(call[1]), *member);
}

template <bool ByScore>
Reply zremrange(const Call& call) {
  const Members members = select_members(call, {ByScore});
  remove_selected(call, members);
  return integer(members.size());
}

template <bool Highest>
Reply zpop(const Call& call) {
  if (call.size() > 3) fail(kSyntaxError);
  const bool counted = call.size() == 3;
  const auto count = static_cast<std::int64_t>(counted ? to_count(call[2]) : 1);
  const Members members = select_by_rank(call, count == 0 ? INT64_MAX : 0, count - 1, Highest);
  remove_selected(call, members);
  return members_reply(call, members, true, counted && call.session.protocol == 3);
}

}  // namespace

std::span<const Command> sorted_set_commands() {
  static constexpr Command kCommands[] = {
      {"zadd", -4, zadd, kWrites},
      {"zincrby", 4, zincrby, kWrites},
      {"zrem", -3, remove_members<Kind::kSortedSet>, kWrites},
      {"zcard", 2, count_members<Kind::kSortedSet>},
      {"zscore", 3, zscore},
      {"zrank", 3, zrank<false>},
      {"zrevrank", 3, zrank<true>},
      {"zcount", 4, zcount},
      {"zrange", -4, zrange<false, false>},
      {"zrevrange", -4, zrange<false, true>},
      {"zrangebyscore", -4, zrange<true, false>},
      {"zrevrangebyscore", -4, zrange<true, true>},
      {"zremrangebyrank", 4, zremrange<false>, kWrites},
      {"zremrangebyscore", 4, zremrange<true>, kWrites},
      {"zpopmin", -2, zpop<false>, kWrites},
      {"zpopmax", -2, zpop<true>, kWrites},
  };
  return kCommands;
}

}  // namespace idemsim::redis
