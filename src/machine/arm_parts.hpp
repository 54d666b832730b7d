#pragma once

#include <optional>
#include <string_view>

#include "machine/machine.hpp"

namespace ptool {

/// The identity with these fields of the MIDR register, and the core's name.
CpuIdentity arm_identity(int implementer, int part, int stepping);

/// The core that lscpu calls `name`, such as "Neoverse-N1".
std::optional<CpuIdentity> find_arm_identity(std::string_view name, int stepping);

}  // namespace ptool
