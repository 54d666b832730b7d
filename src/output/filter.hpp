#pragma once

#include <memory>

#include "output/output.hpp"

namespace ptool {

/// Passes on, of each tree, only the bottleneck and its rival.
std::unique_ptr<Output> only_bottleneck(std::unique_ptr<Output> output);

}  // namespace ptool
