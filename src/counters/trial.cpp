#include "counters/trial.hpp"

#include <vector>

#include "counters/event_group.hpp"

namespace ptool {

Trial try_group(Kernel& kernel, std::span<const CounterConfig> configs, const CounterTarget& target,
                Nanoseconds patience) {
  EventGroup group{kernel, configs, target, Scheduling::immediate};
  if (group.error() != 0) return {.error = group.error()};
  // The leader ran before the others joined it, so only the time from here on tells.
  std::vector<double> columns(EventGroup::first_count_column + configs.size());
  group.set_enabled(false);
  group.read(columns);
  columns[EventGroup::running_column] = 0;
  group.set_enabled(true);
  constexpr Nanoseconds pause = std::chrono::microseconds{250};
  // No sleeping: a task's group runs only while the task does.
  for (const Nanoseconds deadline = kernel.now() + patience;;) {
    const bool is_last = kernel.now() >= deadline;
    group.read(columns);
    if (columns[EventGroup::running_column] > 0) return {.ran = true};
    if (is_last) return {};
    for (const Nanoseconds next_look = kernel.now() + pause; kernel.now() < next_look;) {
    }
  }
}

}  // namespace ptool
