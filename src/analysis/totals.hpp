#pragma once

#include <string>
#include <vector>

#include "counts/counts.hpp"

namespace ptool {

/// Adds windows up to one. Where a measurement missed a window, its total is scaled by its place's total time.
class Totals {
 public:
  void add(const Layout& layout, const Counts& counts);
  [[nodiscard]] Counts result() const;

 private:
  struct Sum {
    double value = 0;
    double running = 0;
    double enabled = 0;
    double covered = 0;  ///< Its place's time in the windows where it was counted.
    float best_share = Cell::absent;
  };
  struct ErrorSum {
    std::array<double, error_part_count> parts{};
    double known = 0;  ///< Its place's time in the windows where the error was known.
  };
  struct Series {
    std::size_t clock = 0;
    std::vector<Sum> sums;
    std::vector<ErrorSum> errors;
  };
  /// The time of each place, on one PMU. On a hybrid part a task has a time on each core type.
  struct Clock {
    std::string pmu;
    std::vector<double> window;
    std::vector<double> total;
    std::size_t timed = 0;  ///< How many places have their time in `window`.
  };

  void grow(const Layout& layout);
  void time_window(const Layout& layout, const Counts& counts);
  void add_column(const Column& column, Series& series);
  static ErrorParts total_error(const Sum& sum, const ErrorSum& error, double time);

  std::vector<Series> series_;
  std::vector<Clock> clocks_;
  double end_ = 0;
  double seconds_ = 0;
};

}  // namespace ptool
