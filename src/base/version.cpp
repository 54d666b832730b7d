#include "base/version.hpp"

namespace ptool {

std::string_view version() { return PTOOL_VERSION; }

}  // namespace ptool
