#pragma once

#include <span>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "machine/sysfs.hpp"

namespace ptool {

std::vector<Pmu> read_all_pmus(const Sysfs& sysfs);

/// Names every PMU, but reads only core PMUs and the instances of `detailed`.
std::vector<Pmu> read_needed_pmus(const Sysfs& sysfs, std::span<const std::string> detailed);

}  // namespace ptool
