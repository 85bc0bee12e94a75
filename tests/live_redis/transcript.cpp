#include "live_redis/transcript.hpp"

#include "idemsim/models/redis/text.hpp"
#include "idemsim/sim/errors.hpp"

namespace idemsim::redis {
namespace {

std::string joined(const auto& words) {
  std::string text;
  for (const auto& word : words) text.append(" `").append(word).append("`");
  return text;
}

// With the types of RESP2, and sorted where Redis promises no order.
std::string spell(const Reply& reply, bool sorted = false) {
  if (reply.type() == Reply::Type::kStatus) return '+' + reply.text();
  if (reply.type() == Reply::Type::kInteger) return ':' + to_text(reply);
  if (reply.type() < Reply::Type::kArray) return to_text(reply);
  Words items;
  for (const Reply& item : reply.items()) items.push_back(spell(item, sorted));
  if (sorted) std::ranges::sort(items);
  return '[' + joined(items) + ']';
}

std::string spell_reply_to(const Words& command, const Reply& reply) {
  const std::string name = lower_case(command[0]);
  if (name.ends_with("unsubscribe") && command.size() == 1 &&
      reply.type() == Reply::Type::kSeveral) {
    // The order decides which name goes with which count.
    Words parts;
    for (const Reply& confirmation : reply.items()) {
      for (const Reply& part : confirmation.items()) parts.push_back(spell(part));
    }
    std::ranges::sort(parts);
    return joined(parts);
  }
  const bool lists_channels =
      name == "pubsub" && command.size() > 1 && is_keyword(command[1], "channels");
  return spell(reply, name == "keys" || name == "scan" || name == "smembers" || lists_channels);
}

std::string spell_transaction(const std::vector<Words>& queued, const Reply& replies) {
  std::string text;
  bool may_hold_expired_key = false;
  std::size_t i = 0;
  for (const Reply& reply : replies.items()) {
    const Words& command = queued.at(i++);
    may_hold_expired_key |= std::ranges::any_of(command, [](const std::string& word) {
      return is_keyword(word, "exat") || is_keyword(word, "pxat");
    });
    // Redis 7.0 counts a key that was set with a past time until it gets round to removing it.
    if (may_hold_expired_key && is_keyword(command[0], "dbsize")) continue;
    text += spell_reply_to(command, reply) + ';';
  }
  return text;
}

class Player {
 public:
  explicit Player(Driver& driver) : driver_(driver) {}

  void play(const Step& step) {
    Transcript::Line line{std::to_string(step.session) + ':' + joined(step.words)};
    if (step.words[0].starts_with('!')) {
      stage(step);
    } else {
      line.answer = run(step);
    }
    line.reports = joined(driver_.events());
    if (const auto next = driver_.store->next_expiry()) {
      line.reports += " next expiry " + std::to_string((*next - kWallStart).count());
    }
    transcript_.lines.push_back(line);
  }

  Transcript finish() {
    Store& store = *driver_.store;
    transcript_.lines.push_back({"contents", joined(driver_.contents()) + " bytes " +
                                                 std::to_string(store.stored_bytes(driver_.now))});
    return std::move(transcript_);
  }

 private:
  void stage(const Step& step) {
    Store& store = *driver_.store;
    const std::string& event = step.words[0];
    if (event == "!advance") driver_.now += Duration(std::stoi(step.words[1]));
    if (event == "!expire" || event == "!evict") store.expire(driver_.now);
    if (event == "!evict") store.evict(step.words[1]);
    if (event == "!read-only" || event == "!writable") store.set_read_only(event == "!read-only");
    if (event == "!close") store.close(driver_.sessions.at(step.session));
    if (event == "!failover") {
      writes_ -= std::min<std::size_t>(writes_, std::stoul(step.words[1]));
      transcript_.kept_writes.push_back(writes_);
      store.keep_writes(writes_, driver_.now);
    }
  }

  std::string run(const Step& step) {
    Reply reply;
    try {
      reply = driver_.execute(step.words, step.session);
    } catch (const Unsupported& refusal) {
      return refusal.what();
    }
    writes_ += driver_.wrote ? 1 : 0;
    std::string text = spell_reply_to(step.words, reply);
    std::vector<Words>& queued = queued_.at(step.session);
    if (text == "+QUEUED") queued.push_back(step.words);
    if (text == "+OK" && is_keyword(step.words[0], "multi")) queued.clear();
    if (is_keyword(step.words[0], "exec") && !reply.items().empty())
      text = spell_transaction(queued, reply);
    return text + (driver_.wrote ? " (a write)" : "");
  }

  Driver& driver_;
  Transcript transcript_;
  std::size_t writes_ = 0;
  std::array<std::vector<Words>, 3> queued_;
};

}  // namespace

Transcript play(Driver& driver, const std::vector<Step>& steps, Options options) {
  driver.reset(options);
  Player player(driver);
  for (const Step& step : steps) player.play(step);
  return player.finish();
}

std::string disagreement(const Transcript& model, const Transcript& real, bool with_reports) {
  std::string story;
  for (std::size_t i = 0; i < model.lines.size(); ++i) {
    const Transcript::Line& ours = model.lines[i];
    const Transcript::Line& theirs = real.lines.at(i);
    story += ours.step + '\n';
    if (ours.answer != theirs.answer || (with_reports && ours.reports != theirs.reports)) {
      return story + "  model: " + ours.answer + ours.reports + "\n  real:  " + theirs.answer +
             theirs.reports;
    }
  }
  return {};
}

}  // namespace idemsim::redis
