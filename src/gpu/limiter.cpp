#include "gpu/limiter.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "gpu/statistics.hpp"

namespace ptool {
namespace {

constexpr double saturated_percent = 90;
constexpr double most_of_the_time = 50;

struct Load {
  std::string name;
  double average = no_value;
  double saturated = no_value;  ///< In percent of the time.

  [[nodiscard]] bool is_known() const { return !std::isnan(average); }
  [[nodiscard]] bool limits() const { return saturated >= most_of_the_time; }
};

Load load_of(const GpuLog& log, const Series& series) {
  Series flags = series;
  for (double& value : flags.values) {
    if (!std::isnan(value)) value = value >= saturated_percent ? 100 : 0;
  }
  return {series.name, statistics_of(log, series).average, statistics_of(log, flags).average};
}

Load heaviest_engine(const GpuLog& log) {
  Load heaviest;
  for (const Series& series : log.series) {
    if (series.kind != SeriesKind::engine) continue;
    const Load load = load_of(log, series);
    if (!heaviest.is_known() ||
        std::pair{load.limits(), load.average} > std::pair{heaviest.limits(), heaviest.average}) {
      heaviest = load;
    }
  }
  return heaviest;
}

std::string describe_load(std::string_view subject, const Load& load) {
  return formatted("{} {:.1f}% busy on average, and at least {}% busy for {:.0f}% of the time. ", subject, load.average,
                   saturated_percent, load.saturated);
}

/// With many CPUs, one thread that never rests hardly shows in their total.
Load busiest_cpu(const GpuLog& log) {
  const auto series = std::ranges::find(log.series, busiest_cpu_name, &Series::name);
  return series == log.series.end() ? Load{} : load_of(log, *series);
}

Limiter judge(const Load& engine, const Load& cpu, const Load& one_cpu, bool may_hide_a_thread) {
  const bool cpu_limits = cpu.limits() || one_cpu.limits();
  if (engine.limits() && cpu.limits())
    return {Limiter::Kind::both, formatted("Both the CPU and the {} engine are full", engine.name)};
  // A thread that polls a full GPU is busy too, without being the limit.
  if (engine.limits()) return {Limiter::Kind::engine, formatted("Limited by the {} engine", engine.name)};
  if (cpu_limits && engine.is_known())
    return {Limiter::Kind::cpu, cpu.limits() ? "Limited by the CPU" : "Limited by one CPU"};
  if (cpu_limits) return {Limiter::Kind::unknown, cpu.limits() ? "The CPU is full" : "One CPU is full"};
  if (!engine.is_known()) return {Limiter::Kind::unknown, "No verdict"};
  if (!cpu.is_known() || may_hide_a_thread) return {Limiter::Kind::unknown, "Not limited by a GPU engine"};
  return {Limiter::Kind::neither, "Limited by neither the CPU nor an engine"};
}

}  // namespace

Limiter find_limiter(const GpuLog& log) {
  if (log.first_is_brief && log.seconds.size() == 1) {
    return {Limiter::Kind::unknown, "No verdict",
            "The log has only intel_gpu_top's first sample, which may cover next to no time."};
  }
  const Load engine = heaviest_engine(log);
  const Load cpu = load_of(log, total_cpu(log));
  const Load one_cpu = busiest_cpu(log);
  const bool may_hide_a_thread =
      cpu.is_known() && !one_cpu.is_known() && (log.cpus == 0 || cpu.average * log.cpus >= most_of_the_time);
  Limiter limiter = judge(engine, cpu, one_cpu, may_hide_a_thread);
  std::string& text = limiter.evidence;
  text = engine.is_known() ? describe_load(formatted("The busiest engine, {}, was", engine.name), engine)
                           : "The log has no GPU engines. ";
  text += cpu.is_known() ? describe_load("The CPUs were", cpu)
                         : "It has no CPU use in a known unit, so it cannot show a limit there. ";
  if (one_cpu.is_known()) text += describe_load("Each sample's busiest CPU was", one_cpu);
  if (may_hide_a_thread && limiter.kind == Limiter::Kind::unknown)
    text += "That total may hide one thread that never rests. ";
  if (limiter.kind == Limiter::Kind::neither)
    text += "The run may wait for input or the display, or the two may take turns. ";
  if (cpu.is_known()) text += "These figures are of the whole machine, with whatever else ran on it. ";
  text.pop_back();
  return limiter;
}

}  // namespace ptool
