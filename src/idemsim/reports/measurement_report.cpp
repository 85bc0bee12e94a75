#include "idemsim/reports/measurement_report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "idemsim/reports/json_files.hpp"
#include "idemsim/reports/sweep_plot.hpp"
#include "idemsim/reports/templates.hpp"

namespace idemsim {
namespace {

constexpr Format kMeasurementFormat{"idemsim-measurement", 1};
constexpr std::string_view kModelNote =
    "These are figures of the model at the scenario's rates, not of a real system.";

// The last digits of a quantile depend on the math library.
double rounded(double number) { return std::stod(fmt::format("{:.6g}", number)); }

Json write_incidence(const Measurement& measurement, const Incidence& incidence) {
  const Rate rate = measurement.rate(incidence);
  return {{"runs", incidence.runs},
          {"operations", incidence.operations},
          {"per_million", rounded(rate.estimate)},
          {"low", rounded(rate.low)},
          {"high", rounded(rate.high)}};
}

Json write_latency(const std::optional<Duration>& latency) {
  return latency ? Json(latency->count()) : Json();
}

std::string title_of(const Measurement& measurement) {
  return fmt::format("{} on {}", measurement.strategy, measurement.scenario);
}

std::string extent_of(const Measurement& measurement) {
  return fmt::format("{} from seed {}, {} of {}", counted(measurement.runs, "run"),
                     raw(measurement.seed), counted(measurement.operations, "operation"),
                     measurement.effect);
}

std::string figures_text(const Measurement& measurement) {
  TextTable table{{"", "runs", "operations", "per million (95% interval)"}};
  const auto add = [&](const std::string& name, const Incidence& incidence) {
    table.push_back({name, with_commas(incidence.runs), with_commas(incidence.operations),
                     to_text(measurement.rate(incidence))});
  };
  for (const auto& [property, incidence] : measurement.violations) add(property, incidence);
  add("ran out of retries", measurement.out_of_retries);
  const Latency& latency = measurement.latency;
  return fmt::format(
      "{}\n"
      "  Latency      p50 {}, p99 {}, p99.9 {}\n"
      "  Throughput   {} operations a second of virtual time\n"
      "  Round trips  {} an operation\n"
      "  Stored       {} bytes an operation\n",
      aligned(table), latency_text(latency.p50), latency_text(latency.p99),
      latency_text(latency.p999), figure(measurement.throughput), figure(measurement.round_trips),
      figure(measurement.stored_bytes));
}

// Those that any point violates, the gravest first, or else the gravest that was checked.
std::vector<std::string> telling_properties(const Sweep& sweep) {
  std::vector<std::string> checked;
  for (const SweepPoint& point : sweep.points) {
    for (const PropertyIncidence& each : point.measurement.violations) {
      if (std::ranges::count(checked, each.property) == 0) checked.push_back(each.property);
    }
  }
  std::vector<std::string> violated = checked;
  std::erase_if(violated, [&](const std::string& property) {
    return std::ranges::all_of(sweep.points, [&](const SweepPoint& point) {
      return point.measurement.of(property).runs == 0;
    });
  });
  if (violated.empty() && !checked.empty()) violated.push_back(checked.front());
  return violated;
}

TextTable sweep_table(const Sweep& sweep) {
  const std::vector<std::string> properties = telling_properties(sweep);
  TextTable table(1);
  for (const SweepAxis& axis : sweep.axes) table[0].push_back(axis.path);
  table[0].insert(table[0].end(), properties.begin(), properties.end());
  table[0].insert(table[0].end(), {"out of retries", "p50", "p99", "ops/s", "trips", "bytes"});
  for (const auto& [values, found] : sweep.points) {
    std::vector<std::string>& row = table.emplace_back(values);
    for (const std::string& property : properties) {
      const bool checked =
          std::ranges::count(found.violations, property, &PropertyIncidence::property) > 0;
      row.push_back(checked ? to_text(found.rate(found.of(property))) : "not checked");
    }
    row.insert(row.end(),
               {figure(found.rate(found.out_of_retries).estimate), latency_text(found.latency.p50),
                latency_text(found.latency.p99), figure(found.throughput),
                figure(found.round_trips), figure(found.stored_bytes)});
  }
  return table;
}

std::vector<std::string> doubts_of(const Sweep& sweep) {
  std::vector<std::string> doubts;
  for (const auto& [values, measurement] : sweep.points) {
    for (const std::string& doubt : measurement.doubts)
      doubts.push_back(values.empty() ? doubt : fmt::format("At {}: {}", joined(values), doubt));
  }
  return doubts;
}

// What all points have in common: an axis may change the strategy, the effect or the workload.
std::string sweep_title(const Sweep& sweep) {
  const Measurement& first = sweep.points.front().measurement;
  const bool one_strategy = std::ranges::all_of(sweep.points, [&](const SweepPoint& point) {
    return point.measurement.strategy == first.strategy;
  });
  return one_strategy ? title_of(first) : first.scenario;
}

std::string sweep_extent(const Sweep& sweep) {
  const Measurement& first = sweep.points.front().measurement;
  return fmt::format("{} from seed {} at each point", counted(first.runs, "run"), raw(first.seed));
}

}  // namespace

std::string to_text(const Rate& rate) {
  return rate.estimate == 0 ? fmt::format("0 (below {})", figure(rate.high))
                            : fmt::format("{} ({} to {})", figure(rate.estimate), figure(rate.low),
                                          figure(rate.high));
}

std::string latency_text(const std::optional<Duration>& latency) {
  return latency ? rough_duration(*latency) : "unanswered";
}

std::string to_text(const Sweep& sweep) {
  const Measurement& first = sweep.points.front().measurement;
  const std::vector<std::string> doubts = doubts_of(sweep);
  std::string text = fmt::format(
      "{}  {}: {}\n{}\n\n", doubts.empty() ? "MEASURED" : "INCOMPLETE",
      printable(sweep_title(sweep)),
      printable(sweep.axes.empty() ? extent_of(first) : sweep_extent(sweep)), kModelNote);
  text += sweep.axes.empty() ? figures_text(first)
                             : aligned(sweep_table(sweep)) +
                                   "\nRates are per million operations, with 95% intervals.\n";
  if (!doubts.empty()) text += '\n';
  for (const std::string& doubt : doubts) text += printable(doubt) + '\n';
  return text;
}

Json to_json(const Measurement& measurement) {
  Json root = Json::object();
  root["scenario"] = measurement.scenario;
  root["strategy"] = measurement.strategy;
  root["effect"] = measurement.effect;
  root["seed"] = std::to_string(raw(measurement.seed));
  root["runs"] = measurement.runs;
  root["operations"] = measurement.operations;
  root["messages"] = measurement.messages;
  root["violating_runs"] = Json::object();
  root["violations"] = Json::object();
  for (const auto& [property, incidence] : measurement.violations) {
    root["violating_runs"][property] = incidence.runs;
    root["violations"][property] = write_incidence(measurement, incidence);
  }
  root["out_of_retries"] = write_incidence(measurement, measurement.out_of_retries);
  root["latency_ms"] = {{"p50", write_latency(measurement.latency.p50)},
                        {"p99", write_latency(measurement.latency.p99)},
                        {"p99.9", write_latency(measurement.latency.p999)}};
  root["operations_per_second"] = rounded(measurement.throughput);
  root["round_trips_per_operation"] = rounded(measurement.round_trips);
  root["stored_bytes_per_operation"] = rounded(measurement.stored_bytes);
  root["doubts"] = measurement.doubts;
  return root;
}

Json to_json(const Sweep& sweep) {
  Json root = kMeasurementFormat.header();
  root["note"] = kModelNote;
  if (sweep.axes.empty()) {
    root.update(to_json(sweep.points.front().measurement));
    return root;
  }
  const auto add = [](Json& total, std::uint64_t count) {
    total = count + (total.is_null() ? 0 : total.get<std::uint64_t>());
  };
  Json points = Json::array();
  for (const auto& [values, measurement] : sweep.points) {
    add(root["runs"], measurement.runs);
    add(root["operations"], measurement.operations);
    add(root["messages"], measurement.messages);
    for (const auto& [property, incidence] : measurement.violations)
      add(root["violating_runs"][property], incidence.runs);
    Json& point = points.emplace_back();
    for (std::size_t i = 0; i < values.size(); ++i) point["set"][sweep.axes[i].path] = values[i];
    point.update(to_json(measurement));
  }
  root["doubts"] = doubts_of(sweep);
  root["points"] = std::move(points);
  return root;
}

Json sweep_view(const Sweep& sweep) {
  const std::vector<std::string> properties = telling_properties(sweep);
  return {{"title", sweep_title(sweep)},
          {"extent", sweep_extent(sweep)},
          {"doubts", doubts_of(sweep)},
          {"plots", properties.empty() ? Json::array() : plots_of(sweep, properties.front())},
          {"table", table_view(sweep_table(sweep))}};
}

std::string to_page(const Sweep& sweep) { return render("measure.html", sweep_view(sweep)); }

}  // namespace idemsim
