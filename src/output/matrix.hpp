#pragma once

#include <string>

#include "output/value_text.hpp"

namespace ptool {

/// A row for each metric and a column for each scope, in as many blocks as the width needs. Scopes with different
/// metrics, such as the core types of a hybrid CPU, never share a block.
std::string draw_matrix(Scopes scopes, bool verbose, const Style& style, Legend& legend);

}  // namespace ptool
