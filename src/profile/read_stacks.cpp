#include "profile/read_profile.hpp"

namespace ptool {

Profile read_stacks(const std::string& /*path*/, const Notify& /*notify*/) { throw Error{"this format is not read yet"}; }

}  // namespace ptool
