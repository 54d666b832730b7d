#pragma once

#include <span>
#include <string>

#include "counts/source.hpp"
#include "plan/plan.hpp"

namespace ptool {

struct ScriptOptions {
  int interval_ms = 0;
  Mode mode = Mode::all;
  bool record = false;                    ///< With perf stat record, into X_perf.data.
  std::vector<std::string> perf_options;  ///< More words for perf stat, such as {"-D", "500"}.
};

/// The words of the perf command that counts the plans' events, after "perf stat". `info.subject` and `info.cpus` say
/// what is measured.
std::vector<std::string> perf_stat_arguments(std::span<const Plan> plans, const RunInfo& info,
                                             const ScriptOptions& options);

/// A POSIX shell script that runs that command on another machine, and writes a recording that describes that machine.
std::string collection_script(const Processor& processor, std::span<const Plan> plans, const RunInfo& info,
                              const ScriptOptions& options);

}  // namespace ptool
