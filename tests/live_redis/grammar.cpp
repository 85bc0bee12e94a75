#include "live_redis/grammar.hpp"

#include <map>

#include "idemsim/models/redis/text.hpp"
#include "idemsim/sim/hash.hpp"
#include "live_redis/sample_scripts.hpp"

namespace idemsim::redis {
namespace {

Words alternatives(const std::string& text) {
  Words parts;
  std::istringstream input(text);
  for (std::string part; std::getline(input, part, '|');) parts.push_back(part);
  return parts;
}

// <name> is one of the alternatives, <name>? is at most one, and <name>* is up to three.
const std::map<std::string, Words>& rules() {
  static const auto table = [] {
    const std::pair<const char*, const char*> texts[] = {
        {"key", "a|b|h|l|s|z|a-key-of-more-than-sixteen-bytes|``"},
        {"string", "a|a|a|b|b|<key>"},
        {"hash", "h|h|h|h|h|<key>"},
        {"list", "l|l|l|l|b|<key>"},
        {"set", "s|s|s|s|s|<key>"},
        {"zset", "z|z|z|z|z|<key>"},
        {"name", "x|x|y|y|w|1|10|``|`two words`"},
        {"value", "<name>|<name>|<integer>|<float>"},
        {"small", "0|1|1|2|3|-1|-1|-2|-3|100|-100"},
        {"integer", "<small>|<small>|<small>|<small>|9223372036854775807|-9223372036854775808"},
        {"float", "<small>|<small>|0.1|-2.5|1e3|3.0|1.5e-5|1e20|0x10|inf|-inf|-0"},
        {"junk", "``|x|01|+1|-0|1.5|` 1`|9223372036854775808|nan|1e999|NX|PX|`a\nb`|-1|0|\xff"},
        {"seconds", "1|1|2|100|0|-1|9223372036854775"},
        {"millis", "1|10|100|500|1000|1500|0|-1|9223372036854775807"},
        {"at-seconds", "1767225600|1767225601|1767225602|1767225700|1|0"},
        {"at-millis", "1767225600000|1767225600001|1767225600100|1767225601000|1767225700000|1"},
        {"expiry", "EX <seconds>|PX <millis>|PX <millis>|EXAT <at-seconds>|PXAT <at-millis>"},
        {"comparison", "IFEQ <name>|IFEQ <name>|IFNE <name>"},
        {"set-option", "NX|XX|GET|KEEPTTL|<expiry>|<expiry>|<comparison>"},
        {"getex-option", "PERSIST|<expiry>|<expiry>"},
        {"when", "NX|XX|GT|LT"},
        {"zadd-option", "<when>|CH|INCR"},
        {"pair", "<name> <value>"},
        {"keyed", "<key> <value>"},
        {"scored", "<float> <name>"},
        {"bound", "<float>|-inf|+inf|(1|(0|(-1"},
        {"range-option", "WITHSCORES|WITHSCORES|LIMIT <small> <small>"},
        {"rev", "REV"},
        {"side", "LEFT|RIGHT"},
        {"glob", "*|?|a*|*s|[a-h]|[^ab]|\\a|*-*-*|[h-a]|[a|**|[]|*[\\-]?*"},
        {"scan-option", "MATCH <glob>|TYPE string|TYPE HASH"},
        {"mode", "SYNC|ASYNC"},
        {"channel", "news|news|orders"},
        {"pattern", "n*|o?ders"},
        {"eval", "EVAL|EVAL|EVAL|EVAL|EVAL_RO"},
        {"sha",
         "e0e1f9fabfc9d4800c877a703b823ac0578ff8db|E0E1F9FABFC9D4800C877A703B823AC0578FF8DB"},
    };
    std::map<std::string, Words> parsed{{"script", sample_scripts()}};
    for (std::string& script : parsed["script"]) script.insert(0, 1, '`').push_back('`');
    for (const auto& [name, text] : texts) parsed[name] = alternatives(text);
    return parsed;
  }();
  return table;
}

// "=" marks a form that is never damaged, since a damaged one could rightly differ.
enum Family : std::uint8_t { kDataFamilies = 6, kTransactions = 9, kFamilies };
const std::array<Words, kFamilies>& families() {
  static const std::array<Words, kFamilies> forms{
      alternatives(
          "SET <string> <name>|SET <string> <value> PX <millis>|SET <string> <value> <set-option>*|"
          "SET <string> <name> <set-option> <set-option>|GET <string>|SETNX <string> <value>|"
          "SETEX <string> <seconds> <value>|PSETEX <string> <millis> <value>|GETDEL <string>|"
          "GETSET <string> <value>|GETEX <string> <getex-option>*|MGET <key> <key>*|"
          "MSET <keyed> <keyed>*|MSETNX <keyed> <keyed>?|APPEND <string> <value>|STRLEN <string>|"
          "INCR <string>|DECR <string>|INCRBY <string> <integer>|DECRBY <string> <integer>|"
          "INCRBYFLOAT <string> <float>|DELEX <string> <comparison>|DELEX <key>"),
      alternatives(
          "SET <key> <value> <expiry>?|MSET a 1 b 2|DEL <key> <key>*|UNLINK <key>|TYPE <key>|"
          "EXISTS <key> <key>*|TOUCH <key> <key>?|RENAME <string> <key>|RENAMENX <key> <string>|"
          "EXPIRE <string> <seconds> <when>?|PEXPIRE <key> <millis> <when>*|TTL <string>|"
          "EXPIREAT <string> <at-seconds> <when>?|PEXPIREAT <string> <at-millis> <when>?|"
          "PTTL <string>|EXPIRETIME <string>|PEXPIRETIME <string>|PERSIST <string>|KEYS <glob>|"
          "=SCAN 0 COUNT 1000 <scan-option>*|DBSIZE|FLUSHDB <mode>?|FLUSHALL <mode>?"),
      alternatives(
          "HSET <hash> <pair> <pair>*|HMSET <hash> <pair> <pair>?|HSETNX <hash> <pair>|"
          "HGET <hash> <name>|HMGET <hash> <name> <name>*|HSTRLEN <hash> <name>|HLEN <hash>|"
          "HEXISTS <hash> <name>|HDEL <hash> <name> <name>*|HGETALL <hash>|HKEYS <hash>|"
          "HVALS <hash>|HINCRBY <hash> <name> <integer>|HINCRBYFLOAT <hash> <name> <float>|"
          "PEXPIRE <hash> <millis>"),
      alternatives(
          "LPUSH <list> <name> <name>*|RPUSH <list> <name> <name>*|LPUSHX <list> <name>|"
          "RPUSHX <list> <name>|LPOP <list> <small>?|RPOP <list> <small>?|LLEN <list>|"
          "LMOVE <list> <list> <side> <side>|RPOPLPUSH <list> <list>|LINDEX <list> <integer>|"
          "LSET <list> <small> <name>|LRANGE <list> <integer> <integer>|"
          "LTRIM <list> <small> <small>|LREM <list> <small> <name>|PEXPIRE <list> <millis>"),
      alternatives("SADD <set> <name> <name>*|SREM <set> <name> <name>*|SISMEMBER <set> <name>|"
                   "SMISMEMBER <set> <name> <name>*|SCARD <set>|SMEMBERS <set>"),
      alternatives(
          "ZADD <zset> <scored> <scored>*|ZADD <zset> <zadd-option>* <scored> <scored>?|"
          "ZINCRBY <zset> <scored>|ZREM <zset> <name> <name>*|ZCARD <zset>|ZSCORE <zset> <name>|"
          "ZRANK <zset> <name>|ZREVRANK <zset> <name>|ZCOUNT <zset> <bound> <bound>|"
          "ZRANGE <zset> <integer> <small> <rev>? <range-option>?|ZPOPMIN <zset> <small>?|"
          "ZRANGE <zset> <bound> <bound> BYSCORE <rev>? <range-option>*|ZPOPMAX <zset> <small>?|"
          "ZREVRANGE <zset> <small> <integer> <range-option>?|"
          "ZRANGEBYSCORE <zset> <bound> <bound> <range-option>*|"
          "ZREVRANGEBYSCORE <zset> <bound> <bound> <range-option>*|"
          "ZREMRANGEBYRANK <zset> <small> <small>|ZREMRANGEBYSCORE <zset> <bound> <bound>"),
      alternatives(
          "=<eval> <script> 1 <key> <name> <millis>|=EVAL <script> 1 <string> <name> <millis>|"
          "=EVAL <script> 1 <hash> <name> <millis>|EVAL `return 1` <small> <key>*|"
          "EVAL_RO `return {KEYS, ARGV}` <small> <value>*|EVALSHA <sha> 0|EVALSHA_RO <sha> 0|"
          "SCRIPT LOAD `return 1`|SCRIPT LOAD <script>|SCRIPT EXISTS <sha> <name>?|"
          "SCRIPT FLUSH <mode>?|SCRIPT KILL"),
      alternatives(
          "SUBSCRIBE <channel> <channel>?|PSUBSCRIBE <pattern> <pattern>?|UNSUBSCRIBE <channel>*|"
          "PUNSUBSCRIBE <pattern>*|PUBLISH <channel> <value>|PUBLISH <channel> <value>|"
          "PUBSUB CHANNELS <glob>?|PUBSUB NUMSUB <channel>*|PUBSUB NUMPAT|PING|!close"),
      alternatives(
          "PING <value>?|ECHO <value>|TIME|=SELECT 0|=SELECT 16|=SELECT x|RESET|"
          "AUTH <name> <name>?|AUTH default <name>|CLIENT SETNAME <name>|CLIENT GETNAME|"
          "CLIENT NO-EVICT on|CLIENT <name>|=CONFIG GET maxmemory-p*|=HELLO 4|=HELLO x|"
          "=HELLO 2 AUTH x y|=HELLO 2 SETNAME|=CLUSTER NODES|=CLUSTER INFO|=CLUSTER SHARDS|"
          "=CLUSTER SLOTS|READONLY|READWRITE|"
          "NOSUCH <value>*"),
      alternatives("MULTI|MULTI|MULTI|EXEC|EXEC|EXEC|DISCARD|WATCH <string> <key>?|WATCH <key>|"
                   "UNWATCH"),
  };
  return forms;
}

class Expander {
 public:
  explicit Expander(std::uint64_t seed) : seed_(seed) {}

  std::size_t below(std::size_t bound) { return mix(seed_, draws_++) % bound; }
  const std::string& pick(const Words& words) { return words[below(words.size())]; }

  void expand(const std::string& form, Words& words) {
    for (const std::string& word : parsed(form)) {
      if (!word.starts_with('<')) {
        words.push_back(word);
        continue;
      }
      const Words& rule = rules().at(word.substr(1, word.find('>') - 1));
      std::size_t count = word.ends_with('>') ? 1 : below(word.ends_with('?') ? 2 : 4);
      while (count-- > 0) expand(pick(rule), words);
    }
  }

  void damage(Words& words) {
    const auto at = static_cast<std::ptrdiff_t>(below(words.size()));
    const std::size_t how = below(3);
    if (how != 0 && at > 0) words.erase(words.begin() + at);
    if (how == 1) return;
    Words junk;
    expand("<junk>", junk);
    words.insert(at > 0 ? words.begin() + at : words.end(), junk[0]);
  }

 private:
  static const Words& parsed(const std::string& form) {
    static std::map<std::string, Words> cache;
    const auto [entry, added] = cache.try_emplace(form);
    if (added) entry->second = split_words(form);
    return entry->second;
  }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

Step make_step(std::uint64_t draw, const std::vector<std::size_t>& chosen, bool failovers) {
  static const Words events = alternatives(
      "!advance 1|!advance 9|!advance 10|!advance 100|!advance 500|!advance 1000|!advance -100|"
      "!advance 100000|!expire|!expire|!evict <key>|!read-only|!writable|!writable|!writable");
  Expander expander(draw);
  Step step;
  if (failovers && expander.below(12) == 0) return {{"!failover", std::to_string(draw % 5)}};
  if (expander.below(7) == 0) {
    expander.expand(expander.pick(events), step.words);
    return step;
  }
  const std::string& form = expander.pick(families().at(chosen[expander.below(chosen.size())]));
  const bool fragile = form.starts_with('=') || form.starts_with('!');
  expander.expand(form.substr(form.starts_with('=') ? 1 : 0), step.words);
  if (!fragile && expander.below(12) == 0) expander.damage(step.words);
  if (!fragile && expander.below(12) == 0) {
    for (std::string& word : step.words) word = lower_case(word);
  }
  const bool subscribes = form.find("SUBSCRIBE") != std::string::npos || form == "!close";
  step.session = subscribes ? 1 + expander.below(2) : expander.below(5) / 4;
  return step;
}

}  // namespace

std::vector<Step> make_steps(std::uint64_t theme, const std::vector<std::uint64_t>& draws,
                             bool failovers) {
  Expander expander(theme);
  std::vector<std::size_t> chosen{expander.below(kDataFamilies)};
  // A failover in the middle of a transaction cannot be staged.
  for (std::size_t more = expander.below(4); more > 0; --more) {
    chosen.push_back(expander.below(failovers ? kTransactions : kFamilies));
  }
  std::vector<Step> steps;
  steps.reserve(draws.size());
  for (const std::uint64_t draw : draws) steps.push_back(make_step(draw, chosen, failovers));
  return steps;
}

Words command_forms() {
  Words forms;
  for (const Words& family : families()) {
    for (const std::string& form : family) forms.push_back(form.substr(form[0] == '=' ? 1 : 0));
  }
  return forms;
}

}  // namespace idemsim::redis
