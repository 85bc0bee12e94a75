// Durations and ratios, to and from text. Decimals are read exactly, never through a double.
#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"
#include "idemsim/sim/random.hpp"
#include "idemsim/sim/time.hpp"

namespace idemsim {
namespace {

using namespace std::chrono_literals;
__extension__ using Wide = unsigned __int128;

struct Unit {
  Duration length;
  std::array<std::string_view, 5> spellings;
};

constexpr std::array kUnits{
    Unit{24h, {"d", "day", "days"}},
    Unit{1h, {"h", "hr", "hrs", "hour", "hours"}},
    Unit{1min, {"m", "min", "mins", "minute", "minutes"}},
    Unit{1s, {"s", "sec", "secs", "second", "seconds"}},
    Unit{1ms, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
};

struct Decimal {
  Wide digits = 0;
  Wide divisor = 1;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void skip_spaces(std::string_view& text) {
  constexpr std::array<std::string_view, 5> kSpaces{" ", "\t", "\u00a0", "\u202f", "\u3000"};
  for (bool again = true; again;) {
    again = false;
    for (const std::string_view space : kSpaces) {
      if (!text.starts_with(space)) continue;
      text.remove_prefix(space.size());
      again = true;
    }
  }
}

std::optional<Decimal> take_decimal(std::string_view& text) {
  constexpr int kDigitsMax = 24;
  skip_spaces(text);
  Decimal number;
  int count = 0;
  for (bool point = false; !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '.' && !point) {
      point = true;
      continue;
    }
    if (!is_digit(text.front())) break;
    if (++count > kDigitsMax) return std::nullopt;
    number.digits = number.digits * 10 + static_cast<unsigned>(text.front() - '0');
    if (point) number.divisor *= 10;
  }
  skip_spaces(text);
  return count > 0 ? std::optional(number) : std::nullopt;
}

std::string_view take_word(std::string_view& text) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
  text.remove_prefix(word.size());
  skip_spaces(text);
  return word;
}

const Unit* find_unit(std::string_view word) {
  const auto spells = [&](std::string_view name) { return !name.empty() && same_name(name, word); };
  const auto* unit = std::ranges::find_if(
      kUnits, [&](const Unit& each) { return std::ranges::any_of(each.spellings, spells); });
  return unit == kUnits.end() ? nullptr : unit;
}

}  // namespace

Duration parse_duration(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return InputError(fmt::format("{} is not a duration: {}", quoted_text(text), why));
  };
  constexpr std::string_view kForm = "write a number and a unit (ms, s, m, h or d), such as '30s'";
  if (same_name(text, "forever")) return kDurationMax;
  std::string_view rest = text;
  Wide total = 0;
  const Unit* previous = nullptr;
  do {
    const std::optional<Decimal> number = take_decimal(rest);
    if (!number) throw refuse(rest.starts_with('-') ? "it is negative" : kForm);
    const std::string_view word = take_word(rest);
    if (word.empty() && rest.empty()) {
      if (number->digits == 0 && previous == nullptr) break;
      throw refuse("it needs a unit (ms, s, m, h or d), such as '30s' or '30ms'");
    }
    if (word == "M") throw refuse("'M' could mean months; write 'm' for minutes");
    const Unit* unit = find_unit(word);
    if (unit == nullptr) throw refuse(kForm);
    if (previous != nullptr && unit <= previous) throw refuse("larger units come first, once each");
    previous = unit;
    const Wide scaled = number->digits * static_cast<Wide>(unit->length.count());
    if (scaled % number->divisor != 0) throw refuse("virtual time counts whole milliseconds");
    total += scaled / number->divisor;
    if (total > static_cast<Wide>(kDurationMax.count())) throw refuse("the limit is 100 years");
  } while (!rest.empty());
  return Duration(static_cast<Duration::rep>(total));
}

std::string to_text(Duration duration) {
  if (duration == kDurationMax) return "forever";
  if (duration < 0ms) return "-" + to_text(-duration);
  if (duration == 0ms) return "0s";
  if (duration < 1s) return fmt::format("{}ms", duration.count());
  std::string text;
  for (const Unit& unit : kUnits) {
    if (unit.length == 1s) break;
    if (duration >= unit.length)
      text += fmt::format("{}{}", duration / unit.length, unit.spellings[0]);
    duration %= unit.length;
  }
  if (duration > 0ms) text += fmt::format("{}s", static_cast<double>(duration.count()) / 1000);
  return text;
}

Ratio parse_ratio(std::string_view text) {
  const auto refuse = [text](std::string_view why) {
    return InputError(fmt::format("{} is not a rate: {}", quoted_text(text), why));
  };
  std::string_view rest = text;
  std::optional<Decimal> number = take_decimal(rest);
  if (number && rest.starts_with('%')) {
    number->divisor *= 100;
    rest.remove_prefix(1);
    skip_spaces(rest);
  }
  if (!number || !rest.empty()) throw refuse("write '2%' or 0.02");
  if (number->digits > number->divisor) throw refuse("it is above 100%; write '2%' or 0.02");
  const Wide scaled = number->digits * Ratio::kWhole;
  if (scaled % number->divisor != 0) throw refuse("the finest step is one in a billion");
  return {static_cast<std::uint64_t>(scaled / number->divisor), Ratio::kWhole};
}

std::string to_text(Ratio ratio) {
  constexpr std::uint32_t kPercent = Ratio::kWhole / 100;
  std::string text =
      fmt::format("{}.{:07}", ratio.billionths() / kPercent, ratio.billionths() % kPercent);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + "%";
}

}  // namespace idemsim
