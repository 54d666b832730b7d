#pragma once

#include <string>

#include "base/error.hpp"
#include "profile/profile_view.hpp"

namespace ptool {

/// One offline page. Its source files come only from the database's src folder and `source_folder`, which may be empty.
std::string profile_page(const ProfileView& view, const std::string& source_folder, const Notify& notify);

}  // namespace ptool
