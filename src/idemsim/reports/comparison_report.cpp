#include "idemsim/reports/comparison_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "idemsim/reports/matrix_view.hpp"
#include "idemsim/reports/measurement_report.hpp"
#include "idemsim/reports/templates.hpp"
#include "idemsim/reports/viewer.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

std::string strategies_in(const Study& study, const std::vector<std::size_t>& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const std::size_t row : rows) names.push_back(study.by_fault.rows[row].strategy);
  return joined(names);
}

std::string price_text(const std::optional<Cost>& cost) {
  if (!cost || !cost->under_load.doubts.empty()) return "its cost could not be measured";
  const Measurement& load = cost->under_load;
  return fmt::format("{} round trip{} and {} bytes an operation, p50 {}", figure(load.round_trips),
                     load.round_trips == 1 ? "" : "s", figure(load.stored_bytes),
                     latency_text(load.latency.p50));
}

Json pick_view(const Study& study, std::size_t row, std::string_view label) {
  Json failures = Json::array();
  const MatrixRow* others = row_elsewhere(study, row);
  for (std::size_t i = 0; others != nullptr && i < others->cells.size(); ++i) {
    const Cell& cell = others->cells[i];
    if (cell.cases.empty()) continue;
    failures.push_back({{"name", study.elsewhere.columns[i].name},
                        {"properties", joined(properties_of(cell))},
                        {"cases", case_numbers(cell.cases)},
                        {"more", !failures.empty()}});
  }
  Json view{{"label", label}, {"strategy", study.by_fault.rows[row].strategy}};
  view["price"] = price_text(study.costs[row]);
  view["fails"] = !failures.empty();
  view["failures"] = std::move(failures);
  return view;
}

Json trade_view(const Study& study, const Trade& trade) {
  std::vector<std::string> kept = study.properties;
  std::erase_if(kept, [&](const std::string& property) {
    return std::ranges::count(trade.violates, property) > 0;
  });
  const MatrixRow& cheapest = study.by_fault.rows[trade.rows.front()];
  Cases cases;
  for (const std::string& property : trade.violates) {
    const auto cell = std::ranges::find_if(
        cheapest.cells, [&](const Cell& each) { return each.violates(property); });
    cases.push_back(*std::ranges::find_if(
        cell->cases, [&](const auto& each) { return each->violation.property == property; }));
  }
  return {{"strategies", strategies_in(study, trade.rows)},
          {"strategy", cheapest.strategy},
          {"accept", joined(trade.violates)},
          {"avoid", joined(kept)},
          {"gravest", study.properties.front()},
          {"only_under", joined(trade.only_under)},
          {"cases", case_numbers(cases)}};
}

Json answer_view(const Study& study) {
  const Answer answer = answer_of(study);
  const std::size_t count = answer.holders.size();
  Json view = Json::object();
  view["any"] = count > 0;
  view["verdict"] = count > 0 ? fmt::format("{} of {} hold{}", count, study.by_fault.rows.size(),
                                            count == 1 ? "s" : "")
                    : answer.undecided.empty() ? "No strategy holds"
                                               : "No strategy was shown to hold";
  view["holders"] = strategies_in(study, answer.holders);
  view["undecided"] = strategies_in(study, answer.undecided);
  view["picks"] = Json::array();
  if (count > 0) {
    view["runs"] = counted(study.by_fault.rows[answer.holders[0]].cells.back().runs, "run");
    view["picks"].push_back(pick_view(study, answer.holders[0], "Cheapest"));
  }
  if (answer.widest)
    view["picks"].push_back(pick_view(study, *answer.widest, "Holds in the most scenarios"));
  view["trades"] = Json::array();
  for (const Trade& trade : answer.trades) view["trades"].push_back(trade_view(study, trade));
  return view;
}

Json combinations_view(const Matrix& by_fault) {
  Json list = Json::array();
  for (const MatrixRow& row : by_fault.rows) {
    for (const auto& found : combined_cases(row)) {
      list.push_back({{"strategy", row.strategy},
                      {"property", found->violation.property},
                      {"faults", faults_of(*found)},
                      {"cases", found->number}});
    }
  }
  return list;
}

struct Bar {
  double size;
  std::string text;
};

std::vector<Bar> bars_of(const Measurement& load) {
  const auto timed = [](const std::optional<Duration>& latency) {
    return Bar{static_cast<double>(latency.value_or(Duration()).count()), latency_text(latency)};
  };
  return {{load.throughput, figure(load.throughput)},
          timed(load.latency.p50),
          timed(load.latency.p99),
          {load.round_trips, figure(load.round_trips)},
          {load.stored_bytes, figure(load.stored_bytes)}};
}

Json load_view(const Study& study) {
  std::vector<double> longest(bars_of({}).size(), 1);
  for (const std::optional<Cost>& cost : study.costs) {
    const std::vector<Bar> bars = bars_of(cost ? cost->under_load : Measurement());
    for (std::size_t i = 0; i < bars.size(); ++i) longest[i] = std::max(longest[i], bars[i].size);
  }
  Json rows = Json::array();
  for (std::size_t row = 0; row < study.costs.size(); ++row) {
    if (!study.costs[row]) continue;
    const Measurement& load = study.costs[row]->under_load;
    Json& view = rows.emplace_back();
    view["strategy"] = load.strategy + (load.doubts.empty() ? "" : " (incomplete)");
    view["holds"] = holds(study.by_fault.rows[row]);
    const std::vector<Bar> bars = bars_of(load);
    for (std::size_t i = 0; i < bars.size(); ++i) {
      view["bars"].push_back(
          {{"text", bars[i].text}, {"percent", std::lround(100 * bars[i].size / longest[i])}});
    }
  }
  return rows;
}

Json rates_view(const Study& study) {
  TextTable table{{"strategy", "operations"}};
  table[0].insert(table[0].end(), study.properties.begin(), study.properties.end());
  table[0].insert(table[0].end(), {"out of retries", "p99.9"});
  for (const std::optional<Cost>& cost : study.costs) {
    if (!cost) continue;
    const Measurement& found = cost->at_rates;
    table.push_back({found.strategy + (found.doubts.empty() ? "" : " (incomplete)"),
                     with_commas(found.operations)});
    for (const std::string& property : study.properties)
      table.back().push_back(to_text(found.rate(found.of(property))));
    table.back().push_back(to_text(found.rate(found.out_of_retries)));
    table.back().push_back(latency_text(found.latency.p999));
  }
  return table_view(table);
}

Json study_view(const Study& study, std::size_t number, const Legend& legend) {
  Json view = Json::object();
  view["number"] = number;
  view["effect"] = study.effect.name;
  view["effect_summary"] = study.effect.summary;
  view["scenario"] = study.scenario.name;
  view["scenario_summary"] = study.scenario.summary;
  view["checked"] = joined(study.properties);
  view["answer"] = answer_view(study);
  view["faults"] = matrix_view(study.by_fault, Columns::kFaults, legend);
  view["combinations"] = combinations_view(study.by_fault);
  view["has_combinations"] = !view["combinations"].empty();
  const bool tried_elsewhere = !study.elsewhere.rows.empty() && !study.elsewhere.columns.empty();
  view["elsewhere"] =
      tried_elsewhere ? matrix_view(study.elsewhere, Columns::kScenarios, legend) : Json();
  view["load"] = load_view(study);
  view["rates"] = rates_view(study);
  return view;
}

Json report_view(const Comparison& comparison) {
  const Legend legend(comparison);
  Json view = Json::object();
  view["title"] = "Idempotency strategies compared";
  view["version"] = comparison.version;
  view["seed"] = std::to_string(raw(comparison.seed));
  view["load_callers"] = comparison.load_callers;
  view["legend"] = legend.view();
  for (const auto& [name, summary] : comparison.strategies)
    view["catalogue"].push_back({{"name", name}, {"summary", summary}});
  for (const FaultInfo& fault : fault_catalogue())
    view["fault_kinds"].push_back({{"name", fault.name}, {"summary", fault.summary}});
  for (std::size_t i = 0; i < comparison.studies.size(); ++i)
    view["studies"].push_back(study_view(comparison.studies[i], i + 1, legend));
  view["scenarios"] = matrix_view(comparison.by_scenario, Columns::kScenarios, legend);
  view["has_sweeps"] = !comparison.sweeps.empty();
  for (const Sweep& sweep : comparison.sweeps) view["sweeps"].push_back(sweep_view(sweep));
  return view;
}

}  // namespace

std::string to_text(const Comparison& comparison) {
  const Study& first = comparison.studies.front();
  Json view = report_view(comparison);
  view["first"] = fmt::format("{} with {}", first.scenario.name, first.effect.name);
  view["grid"] = aligned(matrix_table(first.by_fault, Legend(comparison)), 1);
  return render("report.txt", view);
}

std::string to_page(const Comparison& comparison, const ReplayCommand& replay_command) {
  std::vector<ViewerEntry> entries;
  entries.reserve(comparison.cases.size());
  for (const auto& found : comparison.cases)
    entries.push_back(
        {&found->diagram, found->violation.property, replay_command(found->violation)});
  Json view = report_view(comparison);
  view["data"] = viewer_data(entries);
  return render("report.html", view);
}

std::string to_markdown(const Comparison& comparison) {
  return render("report.md", report_view(comparison));
}

std::string to_svg(const Comparison& comparison) {
  constexpr std::size_t kNamesWidth = 170;
  constexpr std::size_t kCellWidth = 62;
  constexpr std::size_t kCellHeight = 23;
  constexpr std::size_t kHeadHeight = 76;
  const Legend legend(comparison);
  Json view = study_view(comparison.studies.front(), 1, legend);
  const auto spread = [](Json& list, const char* key, std::size_t at, std::size_t step) {
    for (Json& item : list) item[key] = std::exchange(at, at + step);
    return at;
  };
  view["width"] = std::max<std::size_t>(
      spread(view["faults"]["columns"], "x", kNamesWidth, kCellWidth) + 12, 900);
  for (Json& row : view["faults"]["rows"]) spread(row["cells"], "x", kNamesWidth, kCellWidth);
  const std::size_t bottom = spread(view["faults"]["rows"], "y", kHeadHeight, kCellHeight);
  view["bottom"] = bottom;
  view["height"] = bottom + 58;
  view["legend"] = legend.view();
  return render("matrix.svg", view);
}

}  // namespace idemsim
