#pragma once

#include <string>
#include <vector>

#include "analysis/analyzer.hpp"
#include "analysis/totals.hpp"
#include "measure/live_setup.hpp"
#include "ptool/topdown.hpp"

namespace ptool {

/// TopDown on any kernel: the planning, counting and analysis of a live run, driven by calls instead of a clock.
class RegionMeter {
 public:
  /// `target` names the tasks, and `root` holds proc and sys. Throws Error.
  RegionMeter(Kernel& kernel, const std::string& root, Machine machine, TargetRequest target, Mode mode);

  void set_started(bool started);
  void reset();
  std::vector<RegionMetric> read();
  /// Throws CounterError.
  double value(std::string_view name, std::string_view core_type);

  [[nodiscard]] Mode mode() const { return setup_.mode(); }

 private:
  /// Moves what has been counted into the totals.
  void collect();
  const Report& analyze();

  Kernel& kernel_;
  LiveSetup setup_;
  Layout layout_;
  Targets targets_;
  MeterSet meters_;
  Analyzer analyzer_;
  Totals totals_;
  Counts counts_;
  bool started_ = false;
  Nanoseconds started_at_{};
  Nanoseconds uncollected_time_{};
};

}  // namespace ptool
