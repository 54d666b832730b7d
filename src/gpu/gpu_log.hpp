#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ptool {

enum class SeriesKind {
  cpu,          ///< User or system time, in percent of all CPUs.
  engine,       ///< How much of the time an engine, or a class of them, was busy.
  engine_wait,  ///< How much of it an engine waited, for a semaphore or an event.
  operations,   ///< The old logs' column for each ring.
  power,        ///< Of one domain, in watts. Domains may contain each other.
  frequency,
  sleep,  ///< RC6
  other,  ///< Interrupts, memory traffic, pipeline counts, and what ptool does not know.
};

/// The series, of kind `other`, that has the use of whichever CPU was busiest in each sample.
inline constexpr std::string_view busiest_cpu_name = "Busiest CPU";

/// One quantity over time.
struct Series {
  std::string name;  ///< The same whatever the log's format; docs/gpu.md lists them. May come from the file.
  std::string unit;
  SeriesKind kind = SeriesKind::other;
  std::vector<double> values;  ///< One for each sample; NaN where it is absent. Some are there.
};

/// A process that used the GPU.
struct GpuClient {
  std::string name;  ///< From the file.
  int pid = -1;
  std::vector<Series> engines;  ///< By class of engine. NaN while it is not listed.
};

/// What every format of log gives. It has at least one sample.
struct GpuLog {
  std::string format;           ///< In words, such as "intel_gpu_top JSON".
  std::string command;          ///< What was measured, if the log says.
  std::string device;           ///< The GPU, if the log says.
  int cpus = 0;                 ///< How many the CPU series are a share of; 0 if unknown.
  std::vector<double> seconds;  ///< Each sample's length.
  bool timed = false;           ///< The lengths are the log's own, rather than a period that was assumed.
  /// intel_gpu_top takes its first sample at once, so that it covers next to no time and is mostly noise.
  bool first_is_brief = false;
  std::vector<Series> series;
  std::vector<GpuClient> clients;
};

}  // namespace ptool
