#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"

namespace ptool {

/// What /proc/cpuinfo, or the output of lscpu, says.
struct CpuInfo {
  struct Processor {
    std::optional<int> socket;
    std::optional<int> core;
    int identity = 0;
  };
  std::vector<CpuIdentity> identities;
  std::map<int, Processor> processors;  ///< By CPU number; none for lscpu.
  bool hypervisor = false;
  double tsc_hz = 0;

  /// A CPU without a record is like the nearest one before it, so a saved text needs a record only at each change.
  [[nodiscard]] int identity_of(int cpu) const;
};

/// The kernel's BogoMIPS figure on x86 is twice the time-stamp counter's rate in MHz.
inline constexpr double tsc_hz_per_bogomips = 500'000;

/// Throws Error, naming the file and line, if the text is neither empty nor in one of the two forms.
CpuInfo parse_cpuinfo(std::string_view text, std::string_view name);

}  // namespace ptool
