#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/call_tree.hpp"

namespace ptool {

/// How an event's costs are shown.
struct EventUnit {
  std::string name;  ///< "ms" only for a clock whose samples have periods; otherwise what is counted.
  double scale = 1;
  int decimals = 0;
};

EventUnit unit_of(std::string_view event);

struct NamedCost {
  std::string_view name;
  double cost = 0;
};

/// All that ran under one command's name.
struct ProcessCosts {
  std::string_view name;
  double cost = 0;
  std::vector<NamedCost> functions;  ///< Exclusive, the costliest first.
};

/// A second that has samples, or several in a long recording.
struct TimeSlice {
  double start = 0;        ///< In seconds from the first.
  std::uint32_t node = 0;  ///< In Seconds::by_slice.
};

/// A profile cut into slices of time. It refers to the profile.
struct Seconds {
  double slice_length = 1;
  double length = 0;              ///< From the start of the first second to the end of the last.
  std::vector<TimeSlice> slices;  ///< In order.
  CallTree by_slice;              ///< Slices, then commands, then code.
  CallTree whole;                 ///< Commands, then code.

  [[nodiscard]] double end_of(const TimeSlice& slice) const;
  /// The costliest first.
  [[nodiscard]] std::vector<ProcessCosts> processes(const TimeSlice& slice, std::size_t event) const;
};

/// `profile` was read by second; its nodes are rearranged. The trees have a column for each of its first `events`.
Seconds cut_into_seconds(Profile& profile, std::size_t events, std::size_t most_slices);

}  // namespace ptool
