#pragma once

#include <string>

#include "counters/system_clock.hpp"

namespace ptool {

/// perf's control protocol, by which a program switches counting on and off: it writes "enable" or "disable" on a line,
/// and may wait for "ack".
class Control {
 public:
  /// "fifo:CONTROL[,ACK]" or "fd:CONTROL[,ACK]". Throws Error if they cannot be used.
  explicit Control(std::string_view specification);

  /// Refers to this object.
  WatchedInput input();

 private:
  void read();
  /// Acknowledges the command before, which has taken effect by now, and gives the next.
  std::optional<Wake> next_command();

  Descriptor commands_;
  Descriptor acknowledgements_;
  std::string unread_;
  bool owes_acknowledgement_ = false;
};

}  // namespace ptool
