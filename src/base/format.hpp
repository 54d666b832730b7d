#pragma once

#include <fmt/core.h>

#include <string>

// fmt's formatting code is compiled once, in format.cpp, rather than in every file that formats.
namespace ptool {

void append_arguments(std::string& out, fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
void append(std::string& out, fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  append_arguments(out, pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[nodiscard]] std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  std::string out;
  append_arguments(out, pattern, fmt::make_format_args(arguments...));
  return out;
}

}  // namespace ptool
