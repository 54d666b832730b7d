#pragma once

#include <string>

#include "profile/profile_view.hpp"

namespace ptool {

/// A flame graph without scripts. With a baseline it is differential, and the largest changes are ranked below it.
std::string flame_svg(const ProfileView& view);

}  // namespace ptool
