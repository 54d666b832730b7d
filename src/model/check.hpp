#pragma once

#include <span>

#include "model/model.hpp"

namespace ptool {

/// Parses every formula and threshold, and looks up every name in them. Throws Error naming the file, the metric and
/// the cause. A hybrid part's models are checked together: a name is wrong only if none of them has it.
/// With `files`, only what came from those is checked.
void check_models(std::span<const Model* const> models, std::span<const std::string> files = {});

}  // namespace ptool
