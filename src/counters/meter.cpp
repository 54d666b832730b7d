#include "counters/meter.hpp"

#include <algorithm>
#include <utility>

namespace ptool {

int Meter::attach(const CounterTarget& target) {
  Attachment attachment{.target = target, .enabled = target.start_on_exec};
  const auto open = [&](const std::vector<ScheduledCounter>& counters, Scheduling scheduling) {
    std::vector<CounterConfig> configs;
    for (const ScheduledCounter& counter : counters) configs.push_back(counter.config);
    return attachment.groups.emplace_back(*kernel_, configs, target, scheduling).error();
  };
  int error = schedule_->pinned.empty() ? 0 : open(schedule_->pinned, Scheduling::pinned);
  for (const auto& group : schedule_->groups) {
    if (error == 0) error = open(group, Scheduling::rotating);
  }
  if (error == 0) attachments_.push_back(std::move(attachment));
  return error;
}

void Meter::detach(const CounterTarget& target) {
  attachments_.remove_if([&](const Attachment& each) { return each.target == target; });
}

bool Meter::is_attached(const CounterTarget& target) const {
  return std::ranges::find(attachments_, target, &Attachment::target) != attachments_.end();
}

void Meter::set_enabled(bool enabled) {
  for (Attachment& attachment : attachments_) {
    if (std::exchange(attachment.enabled, enabled) == enabled) continue;
    attachment.last_tick = kernel_->now();
    for (EventGroup& group : attachment.groups) group.set_enabled(enabled);
  }
}

std::size_t Meter::read(std::size_t slice, Nanoseconds now) {
  return attachments_.remove_if([&](Attachment& attachment) { return !read(attachment, slice, now); });
}

bool Meter::read(Attachment& attachment, std::size_t slice, Nanoseconds now) {
  constexpr Nanoseconds coarsest_clock = std::chrono::milliseconds{20};
  const CounterTarget& target = attachment.target;
  const bool clock_always_runs = attachment.enabled && target.cpu >= 0 && target.cgroup_fd < 0;
  bool alive = true;
  for (std::size_t g = 0; g < attachment.groups.size(); ++g) {
    const std::span<double> columns = window_.columns(slice, g);
    const double enabled_before = columns[EventGroup::enabled_column];
    const EventGroup::State state = attachment.groups[g].read(columns);
    if (state == EventGroup::State::evicted) {
      attachment.groups[g].set_enabled(attachment.enabled);
      continue;
    }
    // A group of one cannot dissolve, but its clock stops.
    if (!clock_always_runs || columns[EventGroup::enabled_column] > enabled_before) attachment.last_tick = now;
    const bool stopped = now - attachment.last_tick > coarsest_clock;
    if (state == EventGroup::State::dissolved || stopped) alive = false;
  }
  if (!alive) window_.drop_if_empty();
  return alive;
}

void Meter::finish(Counts& counts, Nanoseconds slice_length) {
  // The kernel rotates groups on its tick: every 4 ms on most distributions, and never less often than every 10.
  constexpr Nanoseconds usual_turn = std::chrono::milliseconds{4};
  const Nanoseconds round = usual_turn * std::ssize(schedule_->groups);
  window_.finish(counts, place_, static_cast<std::size_t>((round + slice_length - Nanoseconds{1}) / slice_length));
}

std::size_t Meter::reads_per_slice() const {
  return attachments_.empty() ? 0 : attachments_.size() * attachments_.front().groups.size();
}

}  // namespace ptool
