#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "analysis/report.hpp"

namespace ptool::test {

/// Builds results by hand, and owns their metrics.
class Catalogue {
 public:
  /// A node in percent of slots, whose threshold is 10.
  Value node(const std::string& path, double percent, const std::string& unit = "% Slots");
  Value other(MetricKind kind, const std::string& name, double number, const std::string& unit = {},
              const std::string& area = {});

  /// Level 1 and some of level 2, with `memory` percent in Memory_Bound, and the basic metrics.
  ScopeReport level2(const std::string& label, double memory = 36.1);
  /// CPI, IPC, Cycles, Instructions and Elapsed.
  ScopeReport basics(const std::string& label);
  /// What the kernel counts without a PMU.
  ScopeReport software(double cpus);

 private:
  Value value_of(Metric metric, double number);

  std::deque<Metric> metrics_;
};

/// Throws if the scope has no such metric.
int index_of(const ScopeReport& scope, std::string_view name);
Value& at(ScopeReport& scope, std::string_view name);
void mark(Value& value, Status status, std::string_view reason);
/// Gives every value this coverage, and an error of this share of itself.
void multiplex(ScopeReport& scope, double coverage, double relative_error);

}  // namespace ptool::test
