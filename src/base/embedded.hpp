#pragma once

#include <string_view>

namespace ptool {

/// A file that the build put into the binary.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace ptool
