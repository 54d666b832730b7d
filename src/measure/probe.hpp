#pragma once

#include "base/error.hpp"
#include "counters/kernel.hpp"
#include "plan/plan.hpp"

namespace ptool {

/// Finds what one core type really has to count with, by running each planned group for a moment.
class Prober {
 public:
  /// `cpu` is one of the type's on which whole-CPU counting is allowed, or -1 to try on the calling thread.
  Prober(Kernel& kernel, const CoreType& type, CounterSet counters, int cpu)
      : kernel_(&kernel), type_(&type), nominal_(counters), resources_{counters}, cpu_(cpu) {}

  /// A plan all of whose groups have run. It has none if nothing counts.
  Plan plan(const PlanOptions& options);

  [[nodiscard]] const Resources& resources() const { return resources_; }
  /// How many counters turned out not to be free.
  [[nodiscard]] int counters_lost() const;

 private:
  bool runs(const Plan& plan, const EventSet& events);
  /// Notes the events of the set that do not run even alone. False if there are none.
  bool refuse_culprits(const Plan& plan, const EventSet& events);
  /// Takes one counter out of account. False if none is left to take.
  bool give_up_a_counter();

  Kernel* kernel_;
  const CoreType* type_;
  CounterSet nominal_;
  Resources resources_;
  int cpu_;
  std::set<std::vector<EventId>> proven_;
};

}  // namespace ptool
