#include "idemsim/sim/names.hpp"
#include "support.hpp"

namespace idemsim {

TEST(Durations, AreReadAsPeopleTypeThem) {
  for (const char* text : {"90s", "90 s", " 90s ", "1m30s", "1m 30s", "1.5m", "1.5 min", "90000ms",
                           "90 Seconds", "90\u00a0s"}) {
    EXPECT_EQ(parse_duration(text), 90s) << text;
  }
  EXPECT_EQ(parse_duration("0"), 0s);
  EXPECT_EQ(parse_duration("30d"), 720h);
}

TEST(Durations, ThatAreAmbiguousOrOutOfRangeAreRefusedWithTheCause) {
  const auto why = [](const char* text) { return refusal_of([&] { parse_duration(text); }); };
  EXPECT_THAT(why("30"), HasSubstr("needs a unit"));
  EXPECT_THAT(why("1m30"), HasSubstr("needs a unit"));
  EXPECT_THAT(why("3M"), HasSubstr("months"));
  EXPECT_THAT(why("-1s"), HasSubstr("negative"));
  EXPECT_THAT(why("0.5ms"), HasSubstr("whole milliseconds"));
  EXPECT_THAT(why("1s1m"), HasSubstr("larger units"));
  EXPECT_THAT(why("36526d"), HasSubstr("100 years"));
  EXPECT_THAT(why("999999999999999999999999d"), HasSubstr("100 years"));
  for (const char* text : {"", "s", "1,5s", "1e3s", "30x"})
    EXPECT_THAT(why(text), HasSubstr("not a duration")) << text;
}

TEST(Durations, SurviveTheirText) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Duration duration = random.any_scale(kDurationMax);
    ASSERT_EQ(parse_duration(to_text(duration)), duration);
  }
  EXPECT_EQ(to_text(Duration(90'500)), "1m30.5s");
}

TEST(Rates, AreExact) {
  EXPECT_EQ(parse_ratio("2%"), Ratio(1, 50));
  EXPECT_EQ(parse_ratio("2 %"), Ratio(1, 50));
  EXPECT_EQ(parse_ratio("0.02"), Ratio(1, 50));
  EXPECT_EQ(to_text(parse_ratio("0.001%")), "0.001%");
  EXPECT_EQ(to_text(parse_ratio("100%")), "100%");
  EXPECT_THAT(refusal_of([] { parse_ratio("2"); }), HasSubstr("above 100%"));
  EXPECT_THAT(refusal_of([] { parse_ratio("0,02"); }), HasSubstr("not a rate"));
}

TEST(Names, MatchInAnyCaseAndSuggestTheNearest) {
  EXPECT_EQ(fault_kind_named("Read_Only"), FaultKind::kReadOnly);
  EXPECT_THAT(refusal_of([] { fault_kind_named("puase"); }), HasSubstr("did you mean 'pause'"));
  EXPECT_EQ(printable("a\x1b[0m\n支付"), "a\\x1b[0m\\x0a支付");
}

}  // namespace idemsim
