#pragma once

#include <algorithm>

#include "analysis/analyzer.hpp"
#include "model/small_model.hpp"

namespace ptool::test {

/// Two sockets of two cores of two threads. CPU n and CPU n + 4 are siblings.
inline Machine eight_cpus() {
  Machine machine;
  for (int n = 0; n < 8; ++n) {
    machine.cpus.push_back({.number = n, .socket = n % 4 / 2, .core = n % 2 * 4, .thread = n / 4, .node = n % 4 / 2});
  }
  return machine;
}

/// Builds one-second windows of counts, and analyses them.
class Bench {
 public:
  static constexpr double not_counted = -1;

  explicit Bench(std::initializer_list<std::string_view> model)
      : processor{.types = {core_of(model)}, .system = core_of({})} {}

  /// Makes a hybrid part of the model: CPU 0 is a big core and CPU 1 a small one.
  void make_hybrid() {
    processor.types.push_back(processor.types[0]);
    for (const int cpu : {0, 1}) {
      CoreType& type = processor.types[cpu];
      type.label = cpu == 0 ? "core" : "atom";
      type.pmu = {.name = "cpu_" + type.label, .is_core = true, .cpus = std::vector{cpu}};
    }
  }

  /// One value for each place; new places are CPUs. Returns the measurement's index.
  std::size_t count(const std::string& event, const std::vector<double>& values, float share = 1, int group = 0) {
    const Measurement measurement{.spelling = event, .group = group};
    const auto index =
        static_cast<std::size_t>(std::ranges::find(layout.measurements, measurement) - layout.measurements.begin());
    if (index == layout.measurements.size()) layout.measurements.push_back(measurement);
    for (std::size_t p = 0; p < values.size(); ++p) {
      if (p == layout.places.size()) layout.places.push_back({PlaceKind::cpu, static_cast<int>(p)});
      counts.set(index, p, values[p] == not_counted ? Cell::not_counted() : Cell{values[p], share, share});
    }
    return index;
  }

  /// Of the metrics in `only`, or of all if it is empty.
  [[nodiscard]] Analyzer analyzer(ScopeKind kind = ScopeKind::global) const {
    return {processor, info, {.scopes = {kind}}, [this](const CoreType& type, const Binder&) {
              MetricList list;
              for (const ModelMetric& metric : type.model->metrics) {
                if (only.empty() || std::ranges::count(only, metric.name) > 0) {
                  list.metrics.push_back(type.model->metric_index(metric.name));
                }
              }
              return list;
            }};
  }
  [[nodiscard]] Report report(ScopeKind kind = ScopeKind::global) const {
    return analyzer(kind).summary(layout, counts);
  }
  /// In the first scope; it may be absent.
  [[nodiscard]] Value operator[](std::string_view name) const {
    const ScopeReport scope = report().scopes.at(0);
    const auto is_it = [&](const Value& value) { return value.metric->name == name; };
    return scope.values.at(std::ranges::find_if(scope.values, is_it) - scope.values.begin());
  }

  Processor processor;
  RunInfo info{.machine = eight_cpus()};
  std::vector<std::string> only;
  Layout layout;
  Counts counts{.seconds = 1};
};

}  // namespace ptool::test
