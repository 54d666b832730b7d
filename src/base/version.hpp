#pragma once

#include <string_view>

namespace ptool {

/// The release number, such as "1.2.0".
std::string_view version();

/// The optional parts, each marked as in this build or not: "+gzip +xz -zstd".
std::string_view features();

}  // namespace ptool
