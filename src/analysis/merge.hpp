#pragma once

#include <span>

#include "analysis/report.hpp"
#include "counts/source.hpp"
#include "model/processor.hpp"

namespace ptool {

/// The total of a whole run.
struct RunTotal {
  Layout layout;
  Counts counts;
};

/// Runs on one machine, one after the other, as one run. Their events are matched by identity.
RunTotal merge_runs(std::span<const RunTotal* const> runs, const Processor& processor);

/// Runs on several machines of one kind, as one machine. It has no length in time, since theirs differ.
RunTotal merge_machines(std::span<const RunTotal* const> runs, const Processor& processor);

/// Appends what adds up across different kinds of core: cycles, instructions, CPI and IPC. Shares of slots do not, as
/// the cores differ in width.
void add_across_cores(std::span<const ScopeReport> parts, std::vector<Value>& values);

}  // namespace ptool
