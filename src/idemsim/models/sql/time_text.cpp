#include "idemsim/models/sql/time_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>

#include "idemsim/models/sql/sql_error.hpp"

namespace idemsim::sql {
namespace {

namespace chrono = std::chrono;

class TimeReader {
 public:
  TimeReader(const char* kind, std::string_view text) : kind_(kind), text_(text), rest_(text) {}

  void require(bool condition) const {
    if (!condition) refuse("the {} '{}'", kind_, text_);
  }
  bool done() {
    while (take(' ')) {
    }
    return rest_.empty();
  }
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  int sign() {
    if (take('-')) return -1;
    take('+');
    return 1;
  }
  std::int64_t number(int digits_min, int digits_max) {
    std::int64_t value = 0;
    int digits = 0;
    for (; at_digit(); rest_.remove_prefix(1)) {
      require(++digits <= digits_max);
      value = value * 10 + (rest_[0] - '0');
    }
    require(digits >= digits_min);
    return value;
  }
  // Millionths after a decimal point, if there is one.
  std::int64_t fraction() {
    if (!take('.')) return 0;
    const std::size_t before = rest_.size();
    std::int64_t value = number(1, 6);
    for (std::size_t digits = before - rest_.size(); digits < 6; ++digits) value *= 10;
    return value;
  }
  [[nodiscard]] Duration part_of(Duration unit, std::int64_t millionths) const {
    require(unit.count() * millionths % 1'000'000 == 0);
    return unit * millionths / 1'000'000;
  }
  // What follows "HH:".
  Duration minutes_and_seconds() {
    const chrono::minutes minutes(number(2, 2));
    require(minutes.count() < 60);
    if (!take(':')) return minutes;
    const chrono::seconds seconds(number(2, 2));
    require(seconds.count() < 60);
    return minutes + seconds + part_of(chrono::seconds(1), fraction());
  }
  std::string word() {
    std::string word;
    for (done(); !rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0;
         rest_.remove_prefix(1)) {
      word += static_cast<char>(std::tolower(rest_[0]));
    }
    return word;
  }

 private:
  const char* kind_;
  std::string_view text_;
  std::string_view rest_;
};

struct IntervalUnit {
  Duration length;
  std::string_view names;
};

// From largest to smallest. Months and years have no fixed length.
constexpr std::array<IntervalUnit, 6> kIntervalUnits{{
    {chrono::weeks(1), " w week weeks "},
    {chrono::days(1), " d day days "},
    {chrono::hours(1), " h hr hrs hour hours "},
    {chrono::minutes(1), " m min mins minute minutes "},
    {chrono::seconds(1), " s sec secs second seconds "},
    {Duration(1), " ms msec msecs millisecond milliseconds "},
}};

constexpr WallTime kTimestampMin = chrono::sys_days(chrono::year(1) / 1 / 1);
constexpr WallTime kTimestampEnd = chrono::sys_days(chrono::year(10'000) / 1 / 1);
constexpr Duration kIntervalMax = kTimestampEnd - kTimestampMin;

}  // namespace

WallTime parse_timestamp(std::string_view text, bool with_zone) {
  TimeReader reader("timestamp", text);
  const chrono::year year(static_cast<int>(reader.number(4, 4)));
  reader.require(reader.take('-'));
  const chrono::month month(static_cast<unsigned>(reader.number(2, 2)));
  reader.require(reader.take('-'));
  const chrono::day day(static_cast<unsigned>(reader.number(2, 2)));
  reader.require((year / month / day).ok());
  WallTime time = chrono::sys_days(year / month / day);
  if (reader.done()) return in_range(time);

  reader.take('T');
  const chrono::hours hours(reader.number(2, 2));
  reader.require(hours.count() < 24 && reader.take(':'));
  time += hours + reader.minutes_and_seconds();
  if (!reader.done() && !reader.take('Z')) {
    reader.require(!reader.at_digit());
    const int sign = reader.sign();
    Duration offset = chrono::hours(reader.number(2, 2));
    if (reader.take(':')) offset += chrono::minutes(reader.number(2, 2));
    reader.require(offset < chrono::hours(16));
    if (with_zone) time -= sign * offset;
  }
  reader.require(reader.done());
  return in_range(time);
}

Duration parse_interval(std::string_view text) {
  TimeReader reader("interval", text);
  reader.require(!reader.done());
  Duration total{};
  Duration last_unit = Duration::max();
  while (!reader.done()) {
    const int sign = reader.sign();
    const std::int64_t whole = reader.number(1, 9);
    if (reader.take(':')) {
      total += sign * (chrono::hours(whole) + reader.minutes_and_seconds());
      reader.require(last_unit > chrono::hours(1) && reader.done());
      break;
    }
    const std::int64_t fraction = reader.fraction();
    const std::string name = " " + (reader.done() ? "s" : reader.word()) + " ";
    const auto* unit = std::ranges::find_if(kIntervalUnits, [&](const IntervalUnit& candidate) {
      return candidate.names.find(name) != std::string_view::npos;
    });
    reader.require(unit != kIntervalUnits.end() && unit->length < last_unit);
    // Seconds with a fraction have spoken for the milliseconds too.
    last_unit = fraction != 0 && unit->length == chrono::seconds(1) ? Duration(1) : unit->length;
    total += sign * (unit->length * whole + reader.part_of(unit->length, fraction));
  }
  return in_range(total);
}

std::string print_timestamp(WallTime time) {
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  return fmt::format("{:04}-{:02}-{:02} {}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     print_interval(time - midnight));
}

std::string print_interval(Duration interval) {
  const chrono::hh_mm_ss parts(interval);
  std::string text = fmt::format("{}{:02}:{:02}:{:02}.{:03}", parts.is_negative() ? "-" : "",
                                 parts.hours().count(), parts.minutes().count(),
                                 parts.seconds().count(), parts.subseconds().count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

WallTime in_range(WallTime time) {
  if (time < kTimestampMin || time >= kTimestampEnd)
    refuse("timestamps outside the years 1 to 9999");
  return time;
}

Duration in_range(Duration interval) {
  if (interval > kIntervalMax || interval < -kIntervalMax) refuse("intervals of over 9999 years");
  return interval;
}

}  // namespace idemsim::sql
