#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "counts/source.hpp"

namespace ptool {

/// When perf follows a task on a hybrid CPU, it takes the time on one core type for multiplexing of the other, and
/// scales each type's counts to the whole run. This undoes that, so that the types can be added.
class HybridScaling {
 public:
  /// `subject_is_certain`: the header or the kind of rows says it, not just the choice of a clock.
  HybridScaling(const RunInfo& info, bool subject_is_certain, Notify notify);

  void undo(const Layout& layout, Counts& counts);

 private:
  struct CoreType {
    std::string pmu;
    std::vector<std::size_t> measurements;
  };
  struct Times;

  void learn_measurements(const Layout& layout);
  [[nodiscard]] bool is_hybrid() const;
  static Times times_of(const CoreType& type, const Layout& layout, const Counts& counts, std::size_t place);
  [[nodiscard]] bool look_like_tasks(const std::vector<Times>& types, double elapsed) const;
  void decide(const std::vector<Times>& types, double elapsed);
  void rescale(const std::vector<Times>& types, Counts& counts, std::size_t place);

  const RunInfo& info_;
  Notify notify_;
  std::optional<bool> follows_tasks_;
  std::vector<CoreType> types_;
  std::size_t measurements_known_ = 0;
  bool has_noted_estimate_ = false;
};

}  // namespace ptool
