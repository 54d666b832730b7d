#pragma once

#include "cli/console.hpp"
#include "cli/options.hpp"

// What is done with a run's summary once it has been written.
namespace ptool {

/// Throws Error, with a suggestion, if a condition uses a name that none of the models has.
void check_gate_names(std::span<const Condition> conditions, const Processor& processor);

/// Judges --fail-if in every scope that has the metrics, and names what holds. Returns the exit status. Throws Error if
/// a condition cannot be judged.
int judge_gate(std::span<const Condition> conditions, const Report& summary, Console& console);

/// --show-sample and --run-sample. Returns perf's exit status, or 0.
int sample_bottleneck(const Options& options, const Report& summary, const Processor& processor, Mode mode,
                      Console& console);

}  // namespace ptool
