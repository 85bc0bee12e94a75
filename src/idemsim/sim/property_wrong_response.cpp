#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "idemsim/sim/names.hpp"
#include "idemsim/sim/property.hpp"

namespace idemsim {
namespace {

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// Finds whose answer a response is. Its indexes are built only for a run that needs them.
class Owners {
 public:
  explicit Owners(const History& history) : history_(history) {}

  // kNone unless the response shows that it belongs to another operation.
  OperationId other_owner(const ResponseEntry& response) {
    const OperationId own = response.operation;
    if (history_.any_effect(own, [&](const EffectEntry& e) { return e.id == response.body; })) {
      return OperationId::kNone;
    }
    const OperationId named = named_in(response.body, own);
    if (named != OperationId::kNone) return named == own ? OperationId::kNone : named;
    // With no id to go by, an answer is borrowed if this operation's business code never ran.
    return history_[own].last_effect == kNoEntry ? answered_alike(response) : OperationId::kNone;
  }

 private:
  // Ids are looked for as whole words, since a strategy may wrap the result in JSON or quotes.
  OperationId named_in(std::string_view body, OperationId own) {
    if (by_id_.empty()) {
      for (const EffectEntry& effect : history_.effects) {
        if (!effect.id.empty()) by_id_.emplace(effect.id, effect.operation);
      }
    }
    OperationId named = OperationId::kNone;
    for (const auto* at = body.begin(); at != body.end();) {
      const auto* start = std::find_if(at, body.end(), is_word_character);
      at = std::find_if_not(start, body.end(), is_word_character);
      const auto found = by_id_.find(std::string_view(start, at));
      if (found == by_id_.end()) continue;
      if (found->second == own) return own;
      named = found->second;
    }
    return named;
  }

  OperationId answered_alike(const ResponseEntry& response) {
    if (by_key_.empty()) {
      for (const ResponseEntry& other : history_.responses) {
        if (other.status != Status::kDone || history_[other.operation].last_effect == kNoEntry)
          continue;
        by_key_.emplace(std::pair(other.key, other.body), other.operation);
      }
    }
    const auto found = by_key_.find(std::pair(response.key, response.body));
    return found == by_key_.end() || response.body.empty() ? OperationId::kNone : found->second;
  }

  const History& history_;
  boost::unordered_flat_map<std::string_view, OperationId> by_id_;
  boost::unordered_flat_map<std::pair<std::string_view, std::string_view>, OperationId> by_key_;
};

Breach wrong(const ResponseEntry& response, std::string_view why) {
  return {response.operation,
          fmt::format("{} was answered {}, {}", name_of(response.operation),
                      quoted_text(to_text(response.status, response.body)), why),
          response.record};
}

bool may_have_the_key(const History& history, OperationId id) {
  if (id == OperationId::kNone || !history[id].started) return false;
  const OperationEntry& rival = history[id];
  return rival.declined || rival.last_effect != kNoEntry || rival.last_response == kNoEntry ||
         history.responses[rival.last_response].status != Status::kFailed;
}

std::optional<Breach> false_failure(const History& history, const ResponseEntry& response) {
  const OperationEntry& operation = history[response.operation];
  const EffectKind* happened = nullptr;
  const bool any = history.any_effect(response.operation, [&](const EffectEntry& effect) {
    happened = &history.effect_kinds[effect.kind];
    return !happened->read_only;
  });
  if (any) return wrong(response, "though it " + verb_of(*happened));
  if (operation.declined || may_have_the_key(history, operation.key_rival)) return std::nullopt;
  return wrong(response, "though it was valid and not declined");
}

}  // namespace

void find_wrong_responses(const History& history, std::vector<Breach>& breaches) {
  Owners owners(history);
  judge_each_operation(history, breaches, [&](OperationId /*id*/, const OperationEntry& operation) {
    std::optional<Breach> first;
    for (std::uint32_t i = operation.last_response; i != kNoEntry;
         i = history.responses[i].previous) {
      const ResponseEntry& response = history.responses[i];
      if (response.status == Status::kFailed) {
        if (auto breach = false_failure(history, response)) first = std::move(breach);
      } else if (response.status == Status::kDone) {
        const OperationId owner = owners.other_owner(response);
        if (owner != OperationId::kNone)
          first = wrong(response, "which belongs to " + name_of(owner));
      }
    }
    return first;
  });
}

}  // namespace idemsim
