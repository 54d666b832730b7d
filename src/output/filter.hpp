#pragma once

#include <memory>

#include "output/output.hpp"

namespace ptool {

/// Passes on, of each tree, only the bottleneck and its rival.
std::unique_ptr<Output> only_bottleneck(std::unique_ptr<Output> output);

/// Passes on only the scopes of one kind.
std::unique_ptr<Output> only_scopes(ScopeKind kind, std::unique_ptr<Output> output);
/// Passes on no intervals.
std::unique_ptr<Output> only_summary(std::unique_ptr<Output> output);

}  // namespace ptool
