#include "base/version.hpp"

namespace ptool {

std::string_view version() { return PTOOL_VERSION; }

std::string_view features() { return PTOOL_FEATURES; }

}  // namespace ptool
