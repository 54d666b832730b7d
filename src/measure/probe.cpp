#include "measure/probe.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "counters/schedule.hpp"
#include "counters/trial.hpp"
#include "measure/confinement.hpp"

namespace ptool {
namespace {

using namespace std::chrono_literals;

/// A few turns of the kernel's rotation, in case another user's groups are ahead.
constexpr Nanoseconds patience = 25ms;
/// A thread may also have to be moved to the right type of core.
constexpr Nanoseconds patience_across_types = 100ms;

}  // namespace

Plan Prober::plan(const PlanOptions& options) {
  const bool must_move = cpu_ < 0 && !type_->label.empty() && type_->pmu.cpus;
  const Confinement confinement{*kernel_, must_move ? *type_->pmu.cpus : std::vector<int>{}};
  while (true) {
    Plan plan = make_plan(*type_, options, resources_);
    // Where this process may not run, neither may its command, and there is nothing to find out.
    if (!confinement.possible()) return plan;
    // A group that runs together with the pinned events is one that runs beside them.
    EventSet tried;
    const bool all_run = std::ranges::all_of(plan.packing.groups, [&](const EventSet& group) {
      tried = plan.packing.pinned;
      tried.insert(tried.end(), group.begin(), group.end());
      return runs(plan, tried);
    });
    if (all_run) return plan;
    if (refuse_culprits(plan, tried) || give_up_a_counter()) continue;
    resources_.refused.insert(plan.events[tried.back()].id);
  }
}

bool Prober::runs(const Plan& plan, const EventSet& events) {
  std::vector<EventId> ids;
  std::vector<CounterConfig> configs;
  for (const EncodedEvent& each : plan.members(events)) {
    const auto config = counter_config(each, *type_, type_->pmu);
    if (!config) return false;
    ids.push_back(each.id);
    configs.push_back(*config);
  }
  if (proven_.contains(ids)) return true;
  const CounterTarget target = cpu_ < 0 ? CounterTarget{.pid = 0} : CounterTarget{.cpu = cpu_};
  const bool across_types = cpu_ < 0 && !type_->label.empty();
  const bool ran = try_group(*kernel_, configs, target, across_types ? patience_across_types : patience).ran;
  if (ran) proven_.insert(ids);
  return ran;
}

bool Prober::refuse_culprits(const Plan& plan, const EventSet& events) {
  const std::size_t refused_before = resources_.refused.size();
  for (const int index : events) {
    const EncodedEvent& each = plan.events[index];
    // Top-down events come after their leader, which may have been refused by now.
    if (each.event.topdown && resources_.refused.contains(plan.events[events.front()].id)) continue;
    if (!runs(plan, each.event.topdown ? EventSet{events.front(), index} : EventSet{index})) {
      resources_.refused.insert(each.id);
    }
  }
  return resources_.refused.size() > refused_before;
}

/// The cycle counter is the one most often taken, by the watchdog. If giving it up does not help, it was a general one.
bool Prober::give_up_a_counter() {
  CounterSet& counters = resources_.counters;
  const std::uint32_t fixed_without_cycles = without_watchdog(*type_, counters).fixed;
  if (fixed_without_cycles != counters.fixed) {
    counters.fixed = fixed_without_cycles;
    return true;
  }
  if (counters.general <= 1) return std::exchange(counters.fixed, 0) != 0;
  counters = {.general = counters.general >> 1U, .fixed = nominal_.fixed};
  return true;
}

int Prober::counters_lost() const {
  return std::popcount(nominal_.general & ~resources_.counters.general) +
         ((nominal_.fixed & ~resources_.counters.fixed) != 0 ? 1 : 0);
}

}  // namespace ptool
