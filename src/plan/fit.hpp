#pragma once

#include <span>

#include "model/event.hpp"

namespace ptool {

/// Whether the events can all count at once on those counters: each needs one that it is allowed to use, and they may
/// not ask more of the extra registers than there are.
bool fits(std::span<const EncodedEvent* const> events, CounterSet counters);

}  // namespace ptool
