#pragma once

#include <memory>

#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// What the place that text goes to can show.
struct Terminal {
  bool color = false;
  bool unicode = false;
  int columns = 100;
  int rows = 0;  ///< 0 if it is not a terminal.
};

/// From isatty, the window's size, NO_COLOR, TERM and the locale's variables.
Terminal detect_terminal(int fd);

/// A tree for one result; a compact table for many.
std::unique_ptr<Output> make_text_output(Sink& sink, const OutputContext& context, const Terminal& terminal);

}  // namespace ptool
