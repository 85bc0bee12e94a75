#include <algorithm>
#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/browser.hpp"
#include "reports/workspace.hpp"

namespace idemsim {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

void step_until(Browser& browser, const std::string& caption) {
  for (int i = 0; i < 40 && browser.text_of("#caption").find(caption) == std::string::npos; ++i)
    browser.press("ArrowRight");
  ASSERT_THAT(browser.text_of("#caption"), HasSubstr(caption));
}

TEST(Page, OpensACellAndStepsThroughItsTraceByKeyboard) {
  Workspace here;
  ASSERT_EQ(here.run({"compare", "gc-pause", "--strategy", "none,lock-cache", "--runs", "300",
                      "--sweep", "strategy.lease=1s,5m"}),
            0);
  Browser browser;
  browser.open(here.path("idemsim-out/index.html"));
  browser.evaluate("document.querySelector('.matrix button').focus()");
  for (const char* key : {"ArrowDown", "ArrowRight", "Enter"}) browser.press(key);
  EXPECT_EQ(browser.text_of("#heading"), "lock-cache under pause");
  EXPECT_THAT(browser.text_of("#explanation"), HasSubstr("was paid twice"));
  EXPECT_THAT(browser.text_of("#command"), HasSubstr(" replay idemsim-out/counterexamples/"));
  EXPECT_THAT(browser.text_of("#drawing .violation"), HasSubstr("payment 2"));

  browser.press("Home");
  EXPECT_THAT(browser.text_of("#state"), Not(HasSubstr("lock:")));
  step_until(browser, "NX PX 30000");
  EXPECT_THAT(browser.text_of("#state .changed"), HasSubstr("expires in 30s"));
  step_until(browser, "expired");
  EXPECT_THAT(browser.text_of("#state .gone"), StartsWith("lock:order-"));
  browser.click("#back");
  EXPECT_THAT(browser.text_of("#state"), HasSubstr("expires in"));
  step_until(browser, "Violated");
  EXPECT_THAT(browser.text_of("#state"), HasSubstr("payments #2"));

  browser.click("#tabs button:nth-child(2)");
  EXPECT_THAT(browser.text_of("#explanation"), HasSubstr("was answered"));
  browser.press("Escape");
  EXPECT_EQ(browser.evaluate("document.querySelector('dialog').open"), false);
  EXPECT_THAT(browser.evaluate("document.activeElement.ariaLabel").get<std::string>(),
              StartsWith("lock-cache under pause: Violates duplicate-effect"));
  browser.press("ArrowLeft");
  browser.press("Enter");
  EXPECT_EQ(browser.text_of("#summary"), "No violation in 300 runs.");
  browser.click("#close");

  browser.evaluate("for (const each of document.querySelectorAll('[data-cases]')) each.click()");
  browser.click("#close");
  browser.resize(375, 700);
  EXPECT_LE(browser.evaluate("document.documentElement.scrollWidth"), 375);
  EXPECT_THAT(browser.complaints(), IsEmpty());
}

constexpr std::string_view kOddText = "</script><b>\"|'&#;{{x}}订单";

// Its name, its keys, its payloads and one property hold markup of every kind.
void write_odd_scenario(const Workspace& here) {
  const std::string odd = Json(kOddText).dump();
  write_file(here.path("odd.toml"),
             "name = " + Json("../../" + std::string(kOddText)).dump() + "\nsummary = " + odd +
                 "\n[strategy]\nname = 'lock-cache'\n[workload]\nkey_prefix = " + odd +
                 "\npayload = " + odd + "\n[faults]\npause = {}\n[[properties]]\nname = " + odd +
                 "\nalways = 'SELECT count(*) <= 2 FROM payments'\n");
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string text_of_xml(Browser& browser, const std::string& xml) {
  browser.evaluate("var parsed = new DOMParser().parseFromString(" + Json(xml).dump() +
                   ", 'text/xml')");
  EXPECT_EQ(browser.evaluate("parsed.querySelectorAll('parsererror, script, b').length"), 0);
  return browser.evaluate("parsed.documentElement.textContent");
}

void expect_whole_tables(const std::string& markdown) {
  std::istringstream lines(markdown);
  std::ptrdiff_t columns = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::ptrdiff_t bars = std::ranges::count(line, '|');
    EXPECT_TRUE(bars == 0 || (line.starts_with('|') && (columns == 0 || bars == columns))) << line;
    columns = bars;
  }
}

TEST(Page, KeepsUsersTextAsTextInEveryFormat) {
  Workspace here;
  write_odd_scenario(here);
  ASSERT_EQ(here.run({"compare", "odd.toml", "--strategy", "lock-cache", "--runs", "300", "--sweep",
                      "workload.payload=" + std::string(kOddText), "--out", "a/b/out"}),
            0)
      << here.printed;
  const std::string file = here.json("a/b/out/report.json")["counterexamples"][0]["file"];
  ASSERT_EQ(here.run({"replay", file, "--out", "a/b/out/one", "--junit", "junit.xml"}), 1);
  for (const char* extension : {".json", ".html", ".svg", ".mmd", ".md"})
    EXPECT_EQ(files_in(here.path(""), extension), files_in(here.path("a/b/out"), extension));
  const auto replayed = [&](std::string_view extension) {
    return files_in(here.path("a/b/out/one"), extension).at(0);
  };

  const std::string markdown = here.read("a/b/out/report.md");
  const std::string mermaid = here.read(replayed(".mmd"));
  EXPECT_THAT(markdown, HasSubstr("&#60;/script&#62;&#60;b&#62;&#34;&#124;'&#38;&#35;;"));
  EXPECT_THAT(mermaid, HasSubstr("#60;/script#62;#60;b#62;#34;#124;'#38;#35;#59;"));
  EXPECT_THAT(markdown + mermaid, testing::AllOf(HasSubstr("订单"), Not(HasSubstr("<b>"))));
  expect_whole_tables(markdown);

  Browser browser;
  for (const std::string& xml :
       {here.read(replayed(".svg")), here.read("a/b/out/matrix.svg"), here.read("junit.xml")})
    EXPECT_THAT(text_of_xml(browser, xml), HasSubstr(kOddText));
  browser.open(here.path("a/b/out/index.html"));
  EXPECT_THAT(browser.text_of("#study-1"), HasSubstr(kOddText));
  browser.click(".matrix .violated");
  EXPECT_THAT(browser.text_of("#tabs"), HasSubstr(kOddText));
  EXPECT_THAT(browser.text_of("#state"), HasSubstr(kOddText));
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('b:not(li b)').length"), 0);
  browser.open(replayed(".html"));
  EXPECT_THAT(browser.text_of("title"), HasSubstr(kOddText));
  browser.press("Home");
  step_until(browser, std::string(kOddText));
  EXPECT_THAT(browser.complaints(), IsEmpty());
}

}  // namespace
}  // namespace idemsim
