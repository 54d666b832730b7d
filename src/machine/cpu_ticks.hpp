#pragma once

#include <map>
#include <string>

namespace ptool {

/// How one CPU has spent its time since boot, in the kernel's ticks of 10 ms.
struct CpuTicks {
  double user = 0;    ///< With niced tasks and guests.
  double system = 0;  ///< With interrupts.
  double rest = 0;    ///< Idle, waiting for I/O, or taken by a hypervisor.
};

/// By the number of each online CPU. `root` holds the proc folder. Empty if it does not say.
std::map<int, CpuTicks> read_cpu_ticks(const std::string& root);

}  // namespace ptool
