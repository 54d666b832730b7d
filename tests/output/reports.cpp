#include "output/reports.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace ptool::test {

Value Catalogue::value_of(Metric metric, double number) {
  auto known = std::ranges::find(metrics_, metric.path, &Metric::path);
  const Metric& kept = known != metrics_.end() ? *known : metrics_.emplace_back(std::move(metric));
  return {.metric = &kept, .value = number, .error = 0, .status = Status::ok};
}

Value Catalogue::node(const std::string& path, double percent, const std::string& unit) {
  Metric metric{.name = path.substr(path.rfind('.') + 1),
                .path = path,
                .kind = MetricKind::node,
                .level = 1 + static_cast<int>(std::ranges::count(path, '.')),
                .unit = unit,
                .about = "The core waited here."};
  if (metric.name == "Memory_Bound") {
    metric.about = "The core waited for loads or stores, at any level from the first cache to main memory.";
    metric.advice = "Shrink the working set, or walk it in order.";
  }
  if (metric.name.starts_with("Fetch")) metric.sample = {"FRONTEND_RETIRED.LATENCY_GE_16", "RS.EMPTY"};
  Value value = value_of(std::move(metric), percent);
  value.has_threshold = true;
  value.over_threshold = percent > 10;
  return value;
}

Value Catalogue::other(MetricKind kind, const std::string& name, double number, const std::string& unit,
                       const std::string& area) {
  return value_of({.name = name, .path = name, .kind = kind, .unit = unit, .area = area}, number);
}

ScopeReport Catalogue::level2(const std::string& label, double memory) {
  ScopeReport scope = basics(label);
  scope.values.insert(scope.values.begin(),
                      {node("Frontend_Bound", 17.3), node("Frontend_Bound.Fetch_Latency", 11.2),
                       node("Frontend_Bound.Fetch_Bandwidth", 6.1), node("Bad_Speculation", 8.6),
                       node("Backend_Bound", memory + 11.4), node("Backend_Bound.Memory_Bound", memory),
                       node("Backend_Bound.Core_Bound", 11.4), node("Retiring", 62.7 - memory)});
  scope.bottleneck = index_of(scope, memory > 11.4 ? "Memory_Bound" : "Core_Bound");
  return scope;
}

ScopeReport Catalogue::basics(const std::string& label) {
  constexpr MetricKind basic = MetricKind::basic;
  return {.kind = label == "all" ? ScopeKind::global : ScopeKind::core,
          .label = label,
          .values = {other(basic, "CPI", 1.25), other(basic, "IPC", 0.8), other(basic, "Cycles", 12'345'678'900),
                     other(basic, "Instructions", 9'876'543'120), other(basic, "Elapsed", 1, "s")}};
}

ScopeReport Catalogue::software(double cpus) {
  const auto info = [&](const std::string& name, double number) {
    return other(MetricKind::info, name, number, "", "Info.OS");
  };
  return {.label = "all",
          .values = {other(MetricKind::basic, "Elapsed", 1, "s"), info("CPUs_Utilized", cpus),
                     info("Context_Switches", 1523), info("Migrations", 0), info("Page_Faults", 250'112)}};
}

int index_of(const ScopeReport& scope, std::string_view name) {
  for (int index = 0; index < std::ssize(scope.values); ++index) {
    if (scope.values[index].metric->name == name) return index;
  }
  throw Error{"no metric " + std::string{name}};
}

Value& at(ScopeReport& scope, std::string_view name) { return scope.values[index_of(scope, name)]; }

void mark(Value& value, Status status, std::string_view reason) {
  value.status = status;
  value.reason = reason;
}

void multiplex(ScopeReport& scope, double coverage, double relative_error) {
  for (Value& value : scope.values) {
    value.coverage = coverage;
    value.error = value.value * relative_error;
  }
}

}  // namespace ptool::test
