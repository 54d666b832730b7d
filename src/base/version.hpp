#pragma once

#include <string_view>

namespace ptool {

/// The release number, such as "1.2.0".
std::string_view version();

}  // namespace ptool
