#include "idemsim/reports/comparison_report.hpp"
#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/measurement_report.hpp"
#include "idemsim/reports/result_file.hpp"

namespace idemsim {
namespace {

constexpr Format kReportFormat{"idemsim-report", 1};

Json write_named(const std::vector<Named>& list) {
  Json items = Json::array();
  for (const auto& [name, summary] : list) items.push_back({{"name", name}, {"summary", summary}});
  return items;
}

Json write_cell(const Cell& cell, const std::string& column) {
  Json item{{"column", column}, {"verdict", name_of(cell.state)}, {"runs", cell.runs}};
  item["violations"] = Json::object();
  for (const auto& each : cell.cases) item["violations"][each->violation.property] = each->number;
  if (!cell.reason.empty()) item["reason"] = cell.reason;
  return item;
}

Json write_matrix(const Matrix& matrix) {
  Json rows = Json::array();
  for (const MatrixRow& row : matrix.rows) {
    Json cells = Json::array();
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      cells.push_back(write_cell(row.cells[i], matrix.columns[i].name));
    rows.push_back({{"strategy", row.strategy}, {"cells", std::move(cells)}});
  }
  return {{"columns", write_named(matrix.columns)}, {"rows", std::move(rows)}};
}

Json write_answer(const Study& study) {
  const Answer answer = answer_of(study);
  const auto name = [&](std::size_t row) { return Json(study.by_fault.rows[row].strategy); };
  const auto names = [&](const std::vector<std::size_t>& rows) {
    Json list = Json::array();
    for (const std::size_t row : rows) list.push_back(name(row));
    return list;
  };
  Json item = Json::object();
  item["holds"] = names(answer.holders);
  item["cheapest"] = answer.holders.empty() ? Json() : name(answer.holders.front());
  item["widest"] = answer.widest ? name(*answer.widest) : item["cheapest"];
  item["undecided"] = names(answer.undecided);
  item["trades"] = Json::array();
  for (const Trade& trade : answer.trades)
    item["trades"].push_back({{"violates", trade.violates},
                              {"strategies", names(trade.rows)},
                              {"only_under", trade.only_under}});
  return item;
}

Json write_study(const Study& study) {
  Json item = Json::object();
  item["scenario"] = study.scenario.name;
  item["effect"] = study.effect.name;
  item["properties"] = study.properties;
  item["answer"] = write_answer(study);
  item["by_fault"] = write_matrix(study.by_fault);
  item["elsewhere"] = write_matrix(study.elsewhere);
  item["costs"] = Json::object();
  for (const std::optional<Cost>& cost : study.costs) {
    if (!cost) continue;
    item["costs"][cost->at_rates.strategy] = {{"at_rates", to_json(cost->at_rates)},
                                              {"under_load", to_json(cost->under_load)}};
  }
  return item;
}

Json write_case(const Case& found) {
  Json item{{"scenario", found.scenario}, {"strategy", found.strategy}, {"effect", found.effect}};
  item.update(to_json(found.violation));
  // These count one stage of one cell's search, and would mislead.
  item.erase("runs_to_find");
  item.erase("violating_runs");
  return item;
}

}  // namespace

Json to_json(const Comparison& comparison) {
  Json root = kReportFormat.header();
  root["written_by"] = "idemsim " + comparison.version;
  root["seed"] = std::to_string(raw(comparison.seed));
  root["database"] = "PostgreSQL";
  root["interrupted"] = comparison.interrupted;
  root["load_callers"] = comparison.load_callers;
  root["strategies"] = write_named(comparison.strategies);
  root["studies"] = Json::array();
  for (const Study& study : comparison.studies) root["studies"].push_back(write_study(study));
  root["by_scenario"] = write_matrix(comparison.by_scenario);
  root["sweeps"] = Json::array();
  for (const Sweep& sweep : comparison.sweeps) root["sweeps"].push_back(to_json(sweep));
  root["counterexamples"] = Json::array();
  for (const auto& each : comparison.cases) root["counterexamples"].push_back(write_case(*each));
  return root;
}

}  // namespace idemsim
