#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "library/stopwatch.hpp"

namespace ptool {

/// What CounterGroup does, on any kernel and machine. Its functions are described there.
class RegionCounters {
 public:
  /// `kernel` must outlive it. `root` holds proc and sys.
  RegionCounters(Kernel& kernel, EventCatalog& catalog, const std::string& root, const std::vector<std::string>& names,
                 CounterOptions options);

  // Inline, since whatever follows the counters' start, or precedes their stop, is counted.
  [[gnu::always_inline]] void start() {
    if (started_) return;
    started_ = true;
    stopwatch_->start();
  }
  [[gnu::always_inline]] void stop() {
    if (!started_) return;
    started_ = false;
    stopwatch_->stop();
  }
  void reset() { zero_ = stopwatch_->totals(); }
  [[nodiscard]] std::vector<Reading> read() const { return between(zero_, stopwatch_->totals()); }
  [[nodiscard]] std::vector<double> values() const;
  /// `empty_region` starts and stops this set in the way that its user does.
  [[nodiscard]] std::vector<Overhead> calibrate(int rounds, const std::function<void()>& empty_region);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<CatalogEvent>& events() const { return layout_.events; }
  [[nodiscard]] Privilege privilege() const { return privilege_; }
  [[nodiscard]] bool uses_user_page() const { return uses_user_page_; }

 private:
  [[nodiscard]] std::vector<Reading> between(const std::vector<GroupTotals>& before,
                                             const std::vector<GroupTotals>& after) const;
  [[nodiscard]] CounterError not_counted(std::size_t event) const;

  Kernel& kernel_;
  std::vector<std::string> names_;
  GroupLayout layout_;
  Privilege privilege_ = Privilege::all;
  std::unique_ptr<Stopwatch> stopwatch_;
  std::vector<GroupTotals> zero_;  ///< The stopwatch's totals at the last reset.
  bool uses_user_page_ = false;
  bool started_ = false;
};

/// Of at least one sample.
Overhead summarize_overhead(std::vector<double> samples);

/// What available_events() does, on any kernel and machine.
std::vector<std::string> countable_events(Kernel& kernel, EventCatalog& catalog, const std::string& root,
                                          CounterOptions options);

}  // namespace ptool
