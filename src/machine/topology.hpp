#pragma once

#include <vector>

#include "machine/cpuinfo.hpp"
#include "machine/machine.hpp"
#include "machine/sysfs.hpp"

namespace ptool {

/// Empty if sysfs does not say.
std::vector<int> online_cpus(const Sysfs& sysfs);

/// The online CPUs and their places, from sysfs where it has contents and otherwise from cpuinfo. Their identities
/// are indexes into `info.identities`.
std::vector<Cpu> read_topology(const Sysfs& sysfs, const CpuInfo& info);

}  // namespace ptool
