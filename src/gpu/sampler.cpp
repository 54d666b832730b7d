#include "gpu/sampler.hpp"

#include <algorithm>

#include "model/formula.hpp"

namespace ptool {
namespace {

/// User and system time in percent of all CPUs, and the use of the busiest one.
std::vector<double> cpu_use(const Sampler::Reading& from, const Sampler::Reading& to) {
  constexpr std::chrono::milliseconds tick{10};
  double user = 0;
  double system = 0;
  double total = 0;
  double busiest = 0;
  for (const auto& [cpu, now] : to.cpus) {
    const auto before = from.cpus.find(cpu);
    if (before == from.cpus.end()) continue;
    // The kernel's estimates can step back.
    const CpuTicks change{.user = std::max(now.user - before->second.user, 0.0),
                          .system = std::max(now.system - before->second.system, 0.0),
                          .rest = std::max(now.rest - before->second.rest, 0.0)};
    const double busy = change.user + change.system;
    const double all = busy + change.rest;
    user += change.user;
    system += change.system;
    total += all;
    if (all > 0) busiest = std::max(busiest, busy / all);
  }
  if (total == 0 || to.time - from.time < tick) return {no_value, no_value, no_value};
  return {100 * user / total, 100 * system / total, 100 * busiest};
}

}  // namespace

Sampler::Sampler(Kernel& kernel, std::string root, const Notify& notify)
    : kernel_(kernel),
      root_(std::move(root)),
      gauges_(open_gauges(kernel, root_, notify)),
      totals_(gauges_.all.size()) {}

GpuLog Sampler::outline() const {
  GpuLog log{.device = gauges_.device,
             .cpus = static_cast<int>(read_cpu_ticks(root_).size()),
             .series = {{"CPU user", "%", SeriesKind::cpu},
                        {"CPU system", "%", SeriesKind::cpu},
                        {std::string{busiest_cpu_name}, "%", SeriesKind::other}}};
  for (const Gauge& gauge : gauges_.all) log.series.push_back(gauge.series);
  return log;
}

Sampler::Reading Sampler::read() {
  const Nanoseconds time = kernel_.now();
  for (std::size_t i = 0; i < totals_.size(); ++i) gauges_.all[i].read(totals_[i]);
  return {.time = time, .cpus = read_cpu_ticks(root_), .gauges = totals_};
}

std::vector<double> Sampler::between(const Reading& from, const Reading& to) const {
  std::vector<double> values = cpu_use(from, to);
  for (std::size_t i = 0; i < totals_.size(); ++i)
    values.push_back(gauges_.all[i].between(from.gauges[i], to.gauges[i]));
  return values;
}

}  // namespace ptool
