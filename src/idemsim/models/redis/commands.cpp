#include "idemsim/models/redis/commands.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

// What Redis has, up to version 8.4, and the model lacks.
constexpr std::string_view kMissing =
    " acl asking bgrewriteaof bgsave bitcount bitfield bitfield_ro bitop bitpos blmove blmpop blpop"
    " brpop brpoplpush bzmpop bzpopmax bzpopmin copy debug digest dump failover fcall"
    " fcall_ro function geoadd geodist geohash geopos georadius georadius_ro georadiusbymember"
    " georadiusbymember_ro geosearch geosearchstore getbit getrange hexpire hexpireat hexpiretime"
    " hgetdel hgetex hpersist hpexpire hpexpireat hpexpiretime hpttl hrandfield hscan hsetex httl"
    " lastsave latency lcs linsert lmpop lolwut lpos memory migrate module monitor move msetex"
    " object pfadd pfcount pfdebug pfmerge pfselftest psync randomkey replconf"
    " replicaof restore restore-asking role save sdiff sdiffstore setbit setrange shutdown sinter"
    " sintercard sinterstore slaveof slowlog smove sort sort_ro spop spublish srandmember sscan"
    " ssubscribe substr sunion sunionstore sunsubscribe swapdb sync wait waitaof xack xackdel xadd"
    " xautoclaim xclaim xdel xdelex xgroup xinfo xlen xpending xrange xread xreadgroup xrevrange"
    " xsetid xtrim zdiff zdiffstore zinter zintercard zinterstore zlexcount zmpop zmscore"
    " zrandmember zrangebylex zrangestore zremrangebylex zrevrangebylex zscan zunion zunionstore"
    " client|caching client|getredir client|help client|info client|kill client|list client|pause"
    " client|reply client|tracking client|trackinginfo client|unblock client|unpause"
    " command|getkeys command|getkeysandflags command|help command|list config|help"
    " config|resetstat config|rewrite config|set pubsub|help pubsub|shardchannels"
    " pubsub|shardnumsub script|debug script|help ";

// Redis quotes at most this much of a command that it does not know.
constexpr std::size_t kQuotedMax = 128;

std::string_view quotable(std::string_view text, std::size_t size_max = kQuotedMax) {
  return text.substr(0, std::min(size_max, text.find('\0')));
}

}  // namespace

const CommandTable& CommandTable::instance() {
  static const CommandTable table;
  return table;
}

CommandTable::CommandTable() {
  for (const auto family : {string_commands(), key_commands(), hash_commands(), list_commands(),
                            set_commands(), sorted_set_commands(), script_commands(),
                            transaction_commands(), pubsub_commands(), connection_commands()}) {
    for (const Command& command : family) {
      all_.push_back(&command);
      if (command.name.find('|') != std::string_view::npos) continue;
      invariant(command.name.size() <= 16, "a command's name fits two words");
      Slot slot = folded(command.name);
      slot.command = &command;
      slots_[slot_of(slot)] = slot;
    }
  }
}

const Command* CommandTable::find_slowly(const Command* container, Arguments arguments) const {
  std::string name = lower_case(quotable(arguments[0]));
  if (name.find_first_of(" |") != std::string::npos) return nullptr;
  if (container != nullptr) {
    if (arguments.size() == 1) return container;
    name += '|' + lower_case(quotable(arguments[1]));
    const auto found = std::ranges::find(all_, name, &Command::name);
    if (found != all_.end()) return *found;
  }
  const bool listed =
      name.find(' ') == std::string::npos && kMissing.find(' ' + name + ' ') != std::string::npos;
  if (listed || name.starts_with("cluster|")) {
    std::ranges::replace(name, '|', ' ');
    refuse(upper_case(name));
  }
  return nullptr;
}

std::string CommandTable::unknown(Arguments arguments) const {
  if (slots_[slot_of(folded(arguments[0]))].command != nullptr) {
    return fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", quotable(arguments[1]),
                       upper_case(arguments[0]));
  }
  std::string quoted;
  for (std::size_t i = 1; i < arguments.size() && quoted.size() < kQuotedMax; ++i) {
    quoted += fmt::format("'{}' ", quotable(arguments[i], kQuotedMax - quoted.size()));
  }
  return fmt::format("ERR unknown command '{}', with args beginning with: {}",
                     quotable(arguments[0]), quoted);
}

}  // namespace idemsim::redis
