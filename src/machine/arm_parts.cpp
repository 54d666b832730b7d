#include "machine/arm_parts.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

struct ArmPart {
  int implementer;
  int part;
  std::string_view name;
  std::string_view lscpu_name = {};  ///< If it differs by more than hyphens.
};

constexpr auto arm_parts = std::to_array<ArmPart>({
    {0x41, 0xc07, "Cortex-A7"},
    {0x41, 0xc09, "Cortex-A9"},
    {0x41, 0xc0f, "Cortex-A15"},
    {0x41, 0xd03, "Cortex-A53"},
    {0x41, 0xd04, "Cortex-A35"},
    {0x41, 0xd05, "Cortex-A55"},
    {0x41, 0xd07, "Cortex-A57"},
    {0x41, 0xd08, "Cortex-A72"},
    {0x41, 0xd09, "Cortex-A73"},
    {0x41, 0xd0a, "Cortex-A75"},
    {0x41, 0xd0b, "Cortex-A76"},
    {0x41, 0xd0c, "Neoverse N1"},
    {0x41, 0xd0d, "Cortex-A77"},
    {0x41, 0xd40, "Neoverse V1"},
    {0x41, 0xd41, "Cortex-A78"},
    {0x41, 0xd42, "Cortex-A78AE"},
    {0x41, 0xd44, "Cortex-X1"},
    {0x41, 0xd46, "Cortex-A510"},
    {0x41, 0xd47, "Cortex-A710"},
    {0x41, 0xd48, "Cortex-X2"},
    {0x41, 0xd49, "Neoverse N2"},
    {0x41, 0xd4a, "Neoverse E1"},
    {0x41, 0xd4b, "Cortex-A78C"},
    {0x41, 0xd4c, "Cortex-X1C"},
    {0x41, 0xd4d, "Cortex-A715"},
    {0x41, 0xd4e, "Cortex-X3"},
    {0x41, 0xd4f, "Neoverse V2"},
    {0x41, 0xd80, "Cortex-A520"},
    {0x41, 0xd81, "Cortex-A720"},
    {0x41, 0xd82, "Cortex-X4"},
    {0x41, 0xd83, "Neoverse V3AE"},
    {0x41, 0xd84, "Neoverse V3"},
    {0x41, 0xd85, "Cortex-X925"},
    {0x41, 0xd87, "Cortex-A725"},
    {0x41, 0xd8e, "Neoverse N3"},
    {0x43, 0x0af, "ThunderX2", "ThunderX2-99xx"},
    {0x46, 0x001, "A64FX"},
    {0x48, 0xd01, "Kunpeng 920"},
    {0x4e, 0x004, "Carmel"},
    {0x51, 0x001, "Oryon"},
    {0x6d, 0xd49, "Cobalt 100", "Azure-Cobalt-100"},
    {0xc0, 0xac3, "AmpereOne", "Ampere-1"},
    {0xc0, 0xac4, "AmpereOne", "Ampere-1a"},
});

bool is_same_name(std::string_view a, std::string_view b) {
  const auto hyphenated = [](char c) { return c == ' ' ? '-' : c; };
  return std::ranges::equal(to_lower(a), to_lower(b), {}, hyphenated, hyphenated);
}

}  // namespace

CpuIdentity arm_identity(int implementer, int part, int stepping) {
  CpuIdentity identity{Vendor::arm, implementer, part, stepping, formatted("part {:#05x}", part)};
  for (const ArmPart& known : arm_parts) {
    if (known.implementer == implementer && known.part == part) identity.name = known.name;
  }
  return identity;
}

std::optional<CpuIdentity> find_arm_identity(std::string_view name, int stepping) {
  for (const ArmPart& known : arm_parts) {
    if (is_same_name(name, known.lscpu_name.empty() ? known.name : known.lscpu_name)) {
      return arm_identity(known.implementer, known.part, stepping);
    }
  }
  return std::nullopt;
}

}  // namespace ptool
