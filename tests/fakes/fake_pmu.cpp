#include "fakes/fake_pmu.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <cerrno>

namespace ptool::test {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds turn = 4ms;

bool is_hardware(const CounterConfig& event) { return event.type != PERF_TYPE_SOFTWARE; }

/// A generic event names its core type in the high bits of its config.
std::uint64_t pmu_of(const CounterConfig& event) {
  return event.type == PERF_TYPE_HARDWARE ? event.config[0] >> PERF_PMU_TYPE_SHIFT : event.type;
}

}  // namespace

bool FakePmu::fits(const std::vector<CounterConfig>& events, bool beside_others) const {
  constexpr std::uint64_t any_thread = 1U << 21U;
  std::set<std::uint64_t> free_fixed;
  if (options_.fixed) free_fixed = {0xc0, 0x3c, 0x300, 0x400};
  if (options_.watchdog && beside_others) free_fixed.erase(0x3c);
  int general = options_.general - (beside_others ? options_.stolen : 0);
  for (const CounterConfig& event : events) {
    const std::uint64_t config = event.config[0] & ~any_thread;
    const bool is_topdown = options_.fixed && config >= 0x8000 && config <= 0x8700 && (config & 0xffU) == 0;
    if (is_hardware(event) && !is_topdown && free_fixed.erase(config) == 0) --general;
  }
  return general >= 0;
}

int FakePmu::refusal(const CounterConfig& config, const CounterTarget& target) const {
  const int allowed = target.cpu >= 0 ? 0 : 1 + static_cast<int>(config.mode == Mode::user);
  if (options_.paranoid > allowed) return EACCES;
  if (offline_.contains(target.cpu)) return ENODEV;
  return is_hardware(config) && options_.refused.contains(config.config[0]) ? ENOENT : 0;
}

int FakePmu::open(const CounterConfig& config, const CounterTarget& target, Scheduling scheduling, int leader) {
  if (const int error = refusal(config, target); error != 0) return -error;
  std::vector<CounterConfig> events = leader < 0 ? std::vector<CounterConfig>{} : groups_.at(leader).events;
  events.push_back(config);
  if (!fits(events, false)) return -EINVAL;
  const int fd = next_fd_++;
  const bool is_trial = scheduling == Scheduling::immediate;
  leaders_[fd] = leader < 0 ? fd : leader;
  if (leader < 0) groups_[fd] = {target, scheduling == Scheduling::pinned, is_trial, is_trial};
  Group& group = groups_.at(leaders_[fd]);
  group.events = events;
  group.counts.push_back(0);
  return fd;
}

void FakePmu::close(int fd) {
  leaders_.erase(fd);
  groups_.erase(fd);
}

void FakePmu::set_enabled(int leader, bool enabled) { groups_.at(leader).enabled = enabled; }

int FakePmu::read(int leader, std::span<std::uint64_t> words) {
  ++reads_;
  if (options_.read_time > 0ns) advance_to(now_ + options_.read_time);
  const Group& group = groups_.at(leader);
  words[0] = group.dissolved ? 1 : group.events.size();
  words[1] = static_cast<std::uint64_t>(group.enabled_ns);
  words[2] = static_cast<std::uint64_t>(group.running_ns);
  for (std::size_t i = 0; i < words[0]; ++i) words[3 + i] = static_cast<std::uint64_t>(group.counts[i]);
  return static_cast<int>(3 + words[0]);
}

std::optional<std::uint64_t> FakePmu::read_member(int fd) {
  // A group's descriptors are opened one after another.
  const int leader = leaders_.at(fd);
  return static_cast<std::uint64_t>(groups_.at(leader).counts.at(fd - leader));
}

std::optional<DescriptorShortage> FakePmu::reserve_descriptors(std::size_t count) {
  const std::size_t needed = leaders_.size() + count;
  if (needed > options_.descriptor_limit) return DescriptorShortage{options_.descriptor_limit, needed};
  return std::nullopt;
}

Nanoseconds FakePmu::now() {
  if (std::ranges::any_of(groups_, [](const auto& entry) { return entry.second.is_trial; })) advance_to(now_ + 50us);
  return now_;
}

void FakePmu::begin() {
  began_ = now_;
  for (auto& [leader, group] : groups_) group.enabled = group.enabled || group.target.start_on_exec;
}

Wake FakePmu::wait_until(Nanoseconds deadline) {
  const Nanoseconds end = began_ + options_.duration;
  while (!script_.empty() && began_ + script_.begin()->first <= std::min(deadline, end)) {
    const auto step = script_.extract(script_.begin());
    advance_to(began_ + step.key());
    if (const auto wake = step.mapped()()) return *wake;
  }
  advance_to(std::min(deadline, end));
  return deadline < end ? Wake::deadline : Wake::end;
}

void FakePmu::set_online(int cpu, bool online) {
  online ? void(offline_.erase(cpu)) : void(offline_.insert(cpu));
  for (auto& [leader, group] : groups_) group.dissolved = group.dissolved || (!online && group.target.cpu == cpu);
}

void FakePmu::advance_to(Nanoseconds time) {
  std::map<std::pair<int, int>, std::vector<Group*>> contexts;
  for (auto& [leader, group] : groups_) {
    if (group.enabled && !group.dissolved) contexts[{group.target.pid, group.target.cpu}].push_back(&group);
  }
  while (now_ < time) {
    const Nanoseconds span = std::min<Nanoseconds>(time - now_, 1ms - (now_ - began_) % 1ms);
    for (auto& [where, groups] : contexts) run(groups, span);
    now_ += span;
  }
}

/// Pinned groups come first, then the others from the one whose turn it is, up to the first that does not fit.
void FakePmu::run(std::vector<Group*>& groups, Nanoseconds span) {
  const std::int64_t millisecond = (now_ - began_) / 1ms;
  const CounterTarget& target = groups.front()->target;
  // Trials are confined to their own core type.
  const bool roams = target.cpu < 0 && target.pid != 0;
  const std::uint32_t pmu = roams ? options_.task_pmu(millisecond) : 0;
  if (roams && pmu == 0) return;

  std::vector<Group*> pinned;
  std::vector<Group*> rotating;
  for (Group* group : groups) {
    group->enabled_ns += span.count();
    const bool hardware = is_hardware(group->events.front());
    if (!hardware || !roams || pmu_of(group->events.front()) == pmu)
      (group->pinned || !hardware ? pinned : rotating).push_back(group);
  }
  for (std::size_t i = 0; i < rotating.size(); ++i) pinned.push_back(rotating[(now_ / turn + i) % rotating.size()]);
  std::vector<CounterConfig> on_counters;
  for (Group* group : pinned) {
    on_counters.insert(on_counters.end(), group->events.begin(), group->events.end());
    if (!fits(on_counters, true)) return;
    group->running_ns += span.count();
    for (std::size_t i = 0; i < group->events.size(); ++i) {
      group->counts[i] +=
          options_.rates(group->events[i], std::max(target.cpu, 0), millisecond) * static_cast<double>(span.count());
    }
  }
}

}  // namespace ptool::test
