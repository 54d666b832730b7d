#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/report.hpp"

namespace ptool {

/// Estimates a summary's error from how its intervals' values jump from one to the next, for recordings that hold
/// nothing better. Real changes in the workload count as error too, so the estimate leans high.
class IntervalSpread {
 public:
  void add(const ScopeReport& interval);
  /// Replaces the errors that are unknown or only lower bounds.
  void apply(ScopeReport& summary) const;
  /// Where each interval was a run of its own: replaces every error by that of the runs' mean.
  void apply_to_mean(ScopeReport& summary) const;

 private:
  struct Series {
    const Metric* metric = nullptr;
    double count = 0;
    double total = 0;
    double last = 0;
    double squared_jumps = 0;
    double squared_deviations = 0;
  };

  std::map<std::pair<std::string, std::string>, std::vector<Series>> scopes_;  ///< By label and cgroup.
};

}  // namespace ptool
