#pragma once

#include "fakes/fake_run.hpp"

namespace ptool::test {

/// Of the multiplexed nodes whose true value is 5% or more, in points.
struct Accuracy {
  double error = 0;        ///< The mean absolute error.
  double plain_error = 0;  ///< The same if each group is only scaled by its time, as perf does.
  double half_width = 0;   ///< The mean of 1.96 stated errors.
  double held = 0;         ///< How often that held the truth, from 0 to 1.
};

struct AccuracyCase {
  int model = 0x5e;
  int cpus = 1;
  int level = 3;
  bool watchdog = false;
  Nanoseconds duration = std::chrono::seconds{1};
  PhasedWorkload workload;
};

/// Runs the case with that many seeds, and compares with a PMU that has counters for everything at once.
Accuracy measure_accuracy(AccuracyCase scenario, unsigned seeds);

}  // namespace ptool::test
