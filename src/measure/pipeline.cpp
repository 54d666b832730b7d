#include "measure/pipeline.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace ptool {

Counts run_pipeline(Source& source, Analyzer& analyzer, const Consumers& consumers) {
  Totals totals;
  while (const Counts* counts = source.next()) {
    if (consumers.counts) consumers.counts(source.layout(), *counts);
    totals.add(source.layout(), *counts);
    if (!source.info().has_intervals) continue;
    const Report& report = analyzer.interval(source.layout(), *counts);
    if (consumers.interval && !consumers.interval(report)) break;
  }
  return totals.result();
}

void notify_about_quality(const Report& summary, bool live, const Notify& notify) {
  const auto first_with = [&](std::string_view reason) -> const Metric* {
    for (const ScopeReport& scope : summary.scopes) {
      const auto found = std::ranges::find(scope.values, reason, &Value::reason);
      if (!scope.idle && found != scope.values.end()) return found->metric;
    }
    return nullptr;
  };
  const Metric* missed = live ? first_with(never_ran) : nullptr;
  if (first_with(too_brief) != nullptr || (missed != nullptr && missed->area != "Info.OS")) {
    notify(
        "the run was too short for every group of counters to have its turns; measure for longer, choose a lower "
        "-l, or use --no-multiplex");
  }
  if (const Metric* uncorrected = first_with(lacks_correction)) {
    notify(
        formatted("some values, such as {}, are computed without a correction term whose event is missing, and are "
                  "marked as estimates",
                  uncorrected->name));
  }
}

}  // namespace ptool
