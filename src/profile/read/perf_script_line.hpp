#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The kinds of line that `perf script` prints. -F chooses among the fields, but never changes their order.
namespace ptool {

/// `ADDRESS [SYMBOL[+0xOFFSET]] [(MODULE)]`
struct FrameLine {
  std::uint64_t address = 0;
  std::string_view symbol;
  std::string_view module;  ///< Or "inlined".
};

/// `[COMM] [[PID/]TID] [[CPU]] [MODE] [DATE] [TIME:] [PERIOD] [EVENT:] [PAYLOAD] [FRAME]`
struct HeaderLine {
  std::string_view comm;
  int pid = -1;
  int tid = -1;
  std::optional<double> time;
  std::optional<double> period;
  std::string_view event;
  std::optional<FrameLine> frame;  ///< Where there is no call chain.

  /// Whether it can hardly be other text. If not, only its frames show that it is a sample.
  [[nodiscard]] bool is_certain() const { return time || (!event.empty() && tid >= 0); }
};

/// `FILE:LINE [(inlined)]`, or `MODULE[ADDRESS]` if perf found none.
struct SourceLine {
  std::string_view file;  ///< Empty if unknown.
  int line = 0;
  bool inlined = false;
};

std::optional<FrameLine> parse_frame_line(std::string_view line);
std::optional<HeaderLine> parse_header_line(std::string_view line);
std::optional<SourceLine> parse_source_line(std::string_view line);

/// Whether the line has only what may follow a call chain: registers, branches, the instruction or its source code.
bool is_sample_trailer(std::string_view line);

}  // namespace ptool
