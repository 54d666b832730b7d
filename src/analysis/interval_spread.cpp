#include "analysis/interval_spread.hpp"

#include <algorithm>
#include <cmath>

namespace ptool {

void IntervalSpread::add(const ScopeReport& interval) {
  std::vector<Series>& all = scopes_[{interval.label, interval.cgroup}];
  all.resize(interval.values.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Value& value = interval.values[i];
    Series& series = all[i];
    if (series.metric != value.metric) series = {.metric = value.metric};
    if (!value.present()) continue;
    if (series.count > 0) series.squared_jumps += (value.value - series.last) * (value.value - series.last);
    const double deviation = series.count > 0 ? value.value - series.total / series.count : 0;
    series.squared_deviations += deviation * deviation * series.count / (series.count + 1);
    series.count += 1;
    series.total += value.value;
    series.last = value.value;
  }
}

void IntervalSpread::apply_to_mean(ScopeReport& summary) const {
  const auto found = scopes_.find({summary.label, summary.cgroup});
  if (found == scopes_.end()) return;
  for (Value& value : summary.values) {
    const auto series = std::ranges::find(found->second, value.metric, &Series::metric);
    if (!value.present() || series == found->second.end() || series->count < 2) continue;
    value.error = std::sqrt(series->squared_deviations / (series->count - 1) / series->count);
    value.error_is_lower_bound = false;
  }
}

void IntervalSpread::apply(ScopeReport& summary) const {
  constexpr double fewest_intervals = 5;
  const auto found = scopes_.find({summary.label, summary.cgroup});
  if (found == scopes_.end()) return;
  for (Value& value : summary.values) {
    const auto series = std::ranges::find(found->second, value.metric, &Series::metric);
    if (!value.present() || series == found->second.end() || series->count < fewest_intervals) continue;
    if (!std::isnan(value.error) && !value.error_is_lower_bound) continue;
    const double variance = series->squared_jumps / (2 * (series->count - 1));
    const bool adds_up = std::abs(value.value - series->total) < std::abs(value.value - series->total / series->count);
    value.error = std::fmax(value.error, std::sqrt(adds_up ? variance * series->count : variance / series->count));
    value.error_is_lower_bound = false;
  }
}

}  // namespace ptool
