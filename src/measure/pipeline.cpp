#include "measure/pipeline.hpp"

#include <algorithm>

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
  const auto any_reason = [&](std::string_view reason) {
    return std::ranges::any_of(summary.scopes, [&](const ScopeReport& scope) {
      return !scope.idle && std::ranges::count(scope.values, reason, &Value::reason) > 0;
    });
  };
  if (any_reason(too_brief) || (live && any_reason(never_ran))) {
    notify(
        "the run was too short for every group of counters to have its turns; measure for longer, choose a lower "
        "-l, or use --no-multiplex");
  }
  if (any_reason(lacks_correction)) {
    notify("an event for a correction term is missing, so the values that have one are computed without it");
  }
}

}  // namespace ptool
