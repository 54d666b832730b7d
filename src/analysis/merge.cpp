#include "analysis/merge.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/totals.hpp"
#include "base/format.hpp"

namespace ptool {
namespace {

/// One metric added over the parts; absent if one of them lacks it.
Value added(std::span<const ScopeReport> parts, const Metric* metric, std::string_view name) {
  Value total{.metric = metric, .value = 0, .error = 0, .status = Status::ok};
  for (const ScopeReport& each : parts) {
    const Value* part = each.find(name);
    if (part == nullptr) return {.metric = metric, .reason = "not counted everywhere"};
    total.value += part->value;
    total.error = std::hypot(total.error, part->error);
    total.error_is_lower_bound = total.error_is_lower_bound || part->error_is_lower_bound;
    total.coverage = std::min(total.coverage, part->coverage);
    if (part->status > total.status) std::tie(total.status, total.reason) = std::tie(part->status, part->reason);
  }
  return total;
}

Value ratio(const Value& a, const Value& b) {
  Value result = a.status >= b.status ? a : b;
  if (!result.present()) return result;
  if (b.value == 0) return {.metric = a.metric, .reason = "it would divide by zero"};
  result.value = a.value / b.value;
  result.error = std::hypot(a.error, result.value * b.error) / b.value;
  result.error_is_lower_bound = a.error_is_lower_bound || b.error_is_lower_bound;
  result.coverage = std::min(a.coverage, b.coverage);
  return result;
}

/// The same for all spellings of an event on one PMU.
std::string identity_of(const Measurement& measurement, const Processor& processor) {
  const EventSpelling spelling = parse_event(measurement.spelling);
  for (const CoreType& type : processor.types) {
    if (const auto id = type.identify(spelling); id && id->pmu.empty()) {
      return formatted("{} {} {} {} {}", type.pmu.name, id->name, id->config[0], id->config[1],
                       static_cast<int>(id->mode));
    }
  }
  const auto id = processor.system.identify(spelling);
  return id && !id->name.empty() ? formatted("{} {} {}", spelling.pmu, id->name, measurement.unit)
                                 : measurement.spelling;
}

/// One list of measurements for several runs. Runs with the same plan line up group by group; where a run has fewer
/// copies of an event than another, its first stands in for the rest.
class Alignment {
 public:
  Alignment(std::span<const RunTotal* const> runs, const Processor& processor) {
    for (const RunTotal* run : runs) {
      Copies& own = copies_.emplace_back();
      for (std::size_t m = 0; m < run->layout.measurements.size(); ++m) {
        const Measurement& measurement = run->layout.measurements[m];
        const std::string identity = identity_of(measurement, processor);
        own[identity].push_back(m);
        if (own[identity].size() <= merged_[identity].size()) continue;
        merged_[identity].push_back(layout.measurements.size());
        layout.measurements.push_back(measurement);
      }
    }
  }

  /// Copies one run's cells, with its place P becoming places[P].
  void copy(std::size_t run, const Counts& from, std::span<const std::size_t> places, Counts& to) const {
    for (const auto& [identity, own] : copies_[run]) {
      const std::vector<std::size_t>& merged = merged_.at(identity);
      for (std::size_t i = 0; i < merged.size(); ++i) {
        const std::size_t source = own[i < own.size() ? i : 0];
        if (source >= from.columns.size()) continue;
        const Column& column = from.columns[source];
        for (std::size_t p = 0; p < column.cells.size(); ++p) {
          to.set(merged[i], places[p], column.cells[p]);
          const ErrorParts fallback = column.errors.empty() ? unknown_error : ErrorParts{};
          if (column.cells[p].share < 1)
            to.set_error(merged[i], places[p], p < column.errors.size() ? column.errors[p] : fallback);
        }
      }
    }
  }

  Layout layout;

 private:
  using Copies = std::map<std::string, std::vector<std::size_t>>;  ///< Measurements by identity.

  Copies merged_;
  std::vector<Copies> copies_;  ///< By run.
};

}  // namespace

RunTotal merge_runs(std::span<const RunTotal* const> runs, const Processor& processor) {
  if (runs.size() == 1) return *runs.front();
  Alignment alignment{runs, processor};
  std::map<Place, std::size_t> known;
  Totals totals;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::vector<std::size_t> places;
    for (const Place& place : runs[run]->layout.places) {
      const auto [entry, added] = known.try_emplace(place, known.size());
      if (added) alignment.layout.places.push_back(place);
      places.push_back(entry->second);
    }
    Counts counts{.seconds = runs[run]->counts.seconds};
    alignment.copy(run, runs[run]->counts, places, counts);
    totals.add(alignment.layout, counts);
  }
  return {alignment.layout, totals.result()};
}

RunTotal merge_machines(std::span<const RunTotal* const> runs, const Processor& processor) {
  Alignment alignment{runs, processor};
  Counts counts;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::vector<std::size_t> places;
    for (const Place& place : runs[run]->layout.places) {
      places.push_back(alignment.layout.places.size());
      alignment.layout.places.push_back({.cgroup = place.cgroup});
    }
    alignment.copy(run, runs[run]->counts, places, counts);
  }
  return {alignment.layout, counts};
}

void add_across_cores(std::span<const ScopeReport> parts, std::vector<Value>& values) {
  if (parts.empty()) return;
  for (const Value& first : parts.front().values) {
    if (first.metric->kind != MetricKind::basic) continue;
    const std::string& name = first.metric->name;
    const Value cycles = added(parts, first.metric, "Cycles");
    const Value instructions = added(parts, first.metric, "Instructions");
    if (name == "Cycles" || name == "Instructions") values.push_back(name == "Cycles" ? cycles : instructions);
    if (name == "CPI") values.push_back(ratio(cycles, instructions));
    if (name == "IPC") values.push_back(ratio(instructions, cycles));
  }
}

}  // namespace ptool
