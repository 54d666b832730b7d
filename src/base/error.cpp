#include "base/error.hpp"

#include <system_error>

#include "base/format.hpp"

namespace ptool {

Error system_failure(std::string_view action, int error_number) {
  return Error{formatted("{}: {}", action, std::generic_category().message(error_number))};
}

}  // namespace ptool
