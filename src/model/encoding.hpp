#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "machine/machine.hpp"
#include "model/event_spelling.hpp"

namespace ptool {

/// perf_event_attr's config, config1 and config2.
using Config = std::array<std::uint64_t, 3>;

/// Places each term where the PMU's `format` files say or, where their content is not known, where the vendor's PMUs
/// have it. Nothing if a term is unknown or a value is too wide for its bits.
std::optional<Config> encode_terms(const Terms& terms, const Pmu& pmu, Vendor vendor);

/// False if the PMU's description shows that the kernel lacks one of the terms.
bool has_terms(const Terms& terms, const Pmu& pmu);

/// One form for all the encodings of a core event that count the same thing.
Config canonical_config(Config config, Vendor vendor);

}  // namespace ptool
