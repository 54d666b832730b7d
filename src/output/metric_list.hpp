#pragma once

#include <string>

#include "output/value_text.hpp"

// One scope's values as names and numbers, packed across the page.
namespace ptool {

/// CPI, IPC, cycles and instructions on one line.
std::string list_basics(const ScopeReport& scope, const Style& style, Legend& legend);

/// The bottleneck view and the other metrics, under the names of their areas.
std::string list_by_area(const ScopeReport& scope, const Style& style, Legend& legend);

/// All that is visible, nodes too, in as few lines as will hold it.
std::string list_densely(const ScopeReport& scope, bool verbose, const Style& style, Legend& legend);

}  // namespace ptool
