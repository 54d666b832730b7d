#pragma once

#include <map>
#include <set>

#include "counts/counts.hpp"
#include "recording/layout_builder.hpp"

namespace ptool {

/// Gives measurements their groups. perf does not mark them, so unless an event's name has the number, a group is a run
/// of neighbours that were on the counters for the same time.
class GroupFinder {
 public:
  /// Deals with the measurements that are new in this window. Without running times, percentages decide.
  void assign(LayoutBuilder& builder, const Counts& counts, bool has_running_times);

 private:
  int unused_number(int preferred);

  std::size_t assigned_ = 0;
  std::set<int> numbers_;
  std::map<int, int> labelled_;  ///< From the number in a name; the same, unless an inferred group had it first.
};

}  // namespace ptool
