#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "recording/format_detection.hpp"
#include "recording/window_assembler.hpp"

namespace ptool {

/// The windows of all the runs that a file holds, on one time axis. Each run has its own header and format.
class RunSequence {
 public:
  RunSequence(LineReader& lines, LayoutBuilder& builder, Losses& losses);

  /// Null at the end. Throws Error at a run of another machine.
  Counts* next();

  /// The first run's.
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Signs& signs() const { return signs_; }
  /// Known once next() has been called. A run without intervals is one, if it is not alone.
  [[nodiscard]] bool has_intervals() const { return has_intervals_; }
  /// Of the latest window's run.
  [[nodiscard]] bool has_running_times() const { return run_.rows->has_running_times(); }

  /// How many runs have been met.
  [[nodiscard]] std::size_t runs() const { return runs_; }
  /// Whether some run lacked events that another had.
  [[nodiscard]] bool events_differ() const { return events_differ_; }
  /// The time, in its run, of the latest interval that was left out because its rows stop short.
  [[nodiscard]] std::optional<double> incomplete_interval() const { return incomplete_interval_; }

 private:
  struct Run {
    std::unique_ptr<RowReader> rows;
    std::unique_ptr<WindowAssembler> windows;
  };

  Run open_run();
  void check_machine(const Header& later, std::size_t line) const;
  void compare_events(const Counts& counts);

  LineReader& lines_;
  LayoutBuilder& builder_;
  Losses& losses_;

  Header header_;
  Signs signs_;
  Run run_;
  Run next_run_;  ///< Opened early, to tell whether the first is alone.
  bool has_intervals_ = false;
  std::size_t runs_ = 0;
  bool is_run_start_ = true;
  double run_start_ = 0;  ///< Seconds.
  double end_ = 0;
  std::vector<bool> first_events_;  ///< By measurement: whether the first run has it.
  bool events_differ_ = false;
  std::optional<double> incomplete_interval_;
};

}  // namespace ptool
