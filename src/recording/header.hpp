#pragma once

#include <string>
#include <string_view>

#include "counts/source.hpp"

// The comment lines that make a recording complete in itself; docs/recordings.md has the format.
namespace ptool {

inline constexpr int recording_format_version = 1;

/// "# KEY: VALUE\n", with the value escaped so that it stays on its line and reads back whole.
std::string header_line(std::string_view key, std::string_view value);

/// The version line, then a line for each part of `info` that is not empty.
std::string format_header(const RunInfo& info);

}  // namespace ptool
