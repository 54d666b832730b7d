#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace ptool {

/// Joins a JavaScript module and all that it imports into one script, each in its own scope. It knows two forms, both
/// at the start of a line: `import { a, b } from './name.js';` and `export` before a function, class or const.
std::string bundle_script(std::span<const EmbeddedFile> files, std::string_view entry);

/// Throws std::logic_error if there is none of that name.
std::string_view embedded_text(std::span<const EmbeddedFile> files, std::string_view name);

}  // namespace ptool
