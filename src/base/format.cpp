#include "base/format.hpp"

#include <fmt/format.h>

namespace ptool {

void append_arguments(std::string& out, fmt::string_view pattern, fmt::format_args arguments) {
  fmt::memory_buffer buffer;
  fmt::vformat_to(fmt::appender(buffer), pattern, arguments);
  out.append(buffer.data(), buffer.size());
}

}  // namespace ptool
