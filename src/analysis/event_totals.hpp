#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counts/counts.hpp"

namespace ptool {

/// An event that the user named, and the measurements that add up to it.
struct WatchedEvent {
  std::string name;
  std::string unit;  ///< Empty for a plain count.
  std::vector<std::size_t> measurements;
  std::vector<int> cpus;  ///< Those to show one by one, sorted.
};

/// Indexes of two events that are counted in one group.
struct CpiEvents {
  std::size_t cycles = 0;
  std::size_t instructions = 0;
};

struct Watchlist {
  std::vector<WatchedEvent> events;
  std::optional<CpiEvents> cpi;
};

/// Scaled counts, added up.
struct EventSum {
  std::optional<double> value;  ///< Nothing if it was not counted.
  double share = 1;             ///< Of the time, for the part that was counted least.

  void add(const Cell& cell);
};

struct EventTotal {
  EventSum all;
  std::vector<EventSum> by_cpu;  ///< As in WatchedEvent::cpus.
};

/// One window's counts of a Watchlist.
struct EventTotals {
  double end = 0;  ///< Seconds since the run began.
  std::vector<EventTotal> events;
  std::optional<double> cpi;  ///< Nothing without instructions.
};

EventTotals total_events(const Watchlist& watchlist, const Layout& layout, const Counts& counts);

}  // namespace ptool
