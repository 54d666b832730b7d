#pragma once

#include <list>
#include <vector>

#include "counters/event_group.hpp"
#include "counters/window.hpp"

namespace ptool {

/// One schedule's counters at one place. A place may have many targets, such as the threads of a process; their raw
/// counts and times add up, as the kernel's do for children.
class Meter {
 public:
  /// `schedule` must outlive it.
  Meter(Kernel& kernel, const Schedule& schedule, std::size_t place, bool follows_task)
      : kernel_(&kernel), schedule_(&schedule), place_(place), window_(schedule, follows_task) {}

  /// Opens the groups, disabled. Returns 0 or an errno value.
  int attach(const CounterTarget& target);
  /// Closes a target's groups, after its last counts have been read.
  void detach(const CounterTarget& target);
  [[nodiscard]] bool is_attached(const CounterTarget& target) const;
  void set_enabled(bool enabled);

  /// Adds what has been counted to that slice. Closes the targets whose CPU went offline, and returns how many.
  std::size_t read(std::size_t slice, Nanoseconds now);
  void merge_slices() { window_.merge_slices(); }
  /// `slice_length` tells how many slices a round of turns takes.
  void finish(Counts& counts, Nanoseconds slice_length);

  [[nodiscard]] bool is_multiplexed() const { return window_.was_multiplexed(); }
  [[nodiscard]] std::size_t reads_per_slice() const;

 private:
  struct Attachment {
    CounterTarget target;
    std::vector<EventGroup> groups;
    bool enabled = false;
    Nanoseconds last_tick{};  ///< When its clock was last seen to run.
  };

  bool read(Attachment& attachment, std::size_t slice, Nanoseconds now);

  Kernel* kernel_;
  const Schedule* schedule_;
  std::size_t place_;
  std::list<Attachment> attachments_;
  Window window_;
};

}  // namespace ptool
