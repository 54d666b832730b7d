#pragma once

#include <span>

#include "base/embedded.hpp"

namespace ptool {

/// The scripts and styles, from src/page/assets. The build generates the definition.
std::span<const EmbeddedFile> page_assets();

}  // namespace ptool
