#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ptool/export.h"

// Counts events in a region of one's own program. Use an object from one thread at a time, and not after a fork.
namespace ptool {

/// What every function here throws. what() has the cause and, where there is one, the remedy.
class PTOOL_EXPORT CounterError : public std::runtime_error {
 public:
  enum class Kind {
    unknown_event,  ///< Nothing has that name.
    unavailable,    ///< This machine cannot count it, or not together with the others.
    not_permitted,  ///< This user may not count it.
    not_counted,    ///< The kernel never gave it a counter while it was started.
    misuse,         ///< Such as a moved-from object, or calibrating while counting.
  };

  CounterError(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

enum class Follow {
  thread,   ///< The one that creates the counter.
  process,  ///< All its threads, and the threads and processes that they create later.
};

enum class Privilege {
  permitted,  ///< User and kernel mode if this user may count both; otherwise user mode.
  all,
  user,
  kernel,
};

struct CounterOptions {
  Follow follow = Follow::thread;
  Privilege privilege = Privilege::permitted;
  bool user_page = true;  ///< Read without a system call where the kernel allows it.
};

/// What one event counted between all starts and stops since the last reset.
struct Reading {
  std::uint64_t raw = 0;
  std::chrono::nanoseconds enabled{};  ///< How long it was meant to count.
  std::chrono::nanoseconds running{};  ///< How long it had a counter: less, if the kernel multiplexed it.

  /// The estimate for all of the enabled time. Nothing if it never had a counter: unmeasured differs from zero.
  [[nodiscard]] std::optional<double> scaled() const {
    if (running >= enabled) return static_cast<double>(raw);
    if (running.count() == 0) return std::nullopt;
    return static_cast<double>(raw) * static_cast<double>(enabled.count()) / static_cast<double>(running.count());
  }
};

/// What one event counts for a start and a stop with nothing between them.
struct Overhead {
  double min = 0;
  double median = 0;
  double mean = 0;
  double max = 0;
  double deviation = 0;
};

inline constexpr int default_calibration_rounds = 2048;

/// Events that count at exactly the same times. It begins stopped, and counts add up until reset().
class PTOOL_EXPORT CounterGroup {
 public:
  /// Takes the names that `ptool cpi -e` takes. Throws unless all of them can count here, together.
  explicit CounterGroup(const std::vector<std::string>& events, CounterOptions options = {});
  CounterGroup(CounterGroup&& other) noexcept;
  CounterGroup& operator=(CounterGroup&& other) noexcept;
  ~CounterGroup();

  /// Starting what is started, or stopping what is stopped, does nothing.
  void start();
  void stop();
  /// Sets the counts and times to zero. A started group stays started.
  void reset();
  /// One for each event, in order. It may be called while the group counts.
  [[nodiscard]] std::vector<Reading> read() const;
  /// The scaled counts. Throws if the group never had its counters.
  [[nodiscard]] std::vector<double> values() const;
  /// One for each event. The group must be stopped, and keeps its counts.
  [[nodiscard]] std::vector<Overhead> calibrate(int rounds = default_calibration_rounds);

  [[nodiscard]] const std::vector<std::string>& events() const;
  /// What is counted; never `permitted`.
  [[nodiscard]] Privilege privilege() const;
  [[nodiscard]] bool uses_user_page() const;

 private:
  class State;
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

/// A group of one event.
class Counter {
 public:
  explicit Counter(const std::string& event, CounterOptions options = {}) : group_({event}, options) {}

  void start() { group_.start(); }
  void stop() { group_.stop(); }
  void reset() { group_.reset(); }
  [[nodiscard]] Reading read() const { return group_.read().front(); }
  [[nodiscard]] double value() const { return group_.values().front(); }
  [[nodiscard]] Overhead calibrate(int rounds = default_calibration_rounds) { return group_.calibrate(rounds).front(); }

  [[nodiscard]] const std::string& event() const { return group_.events().front(); }
  [[nodiscard]] Privilege privilege() const { return group_.privilege(); }
  [[nodiscard]] bool uses_user_page() const { return group_.uses_user_page(); }

 private:
  CounterGroup group_;
};

/// Keeps a Counter, CounterGroup or TopDown started for as long as it lives.
template <typename Counters>
class [[nodiscard]] Region {
 public:
  explicit Region(Counters& counters) : counters_(counters) { counters_.start(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { counters_.stop(); }

 private:
  Counters& counters_;
};

/// The kernel's generic events, by perf's names, that were each seen to count here with those options.
PTOOL_EXPORT std::vector<std::string> available_events(CounterOptions options = {});

}  // namespace ptool
