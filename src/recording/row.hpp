#pragma once

#include <cstdint>
#include <optional>

#include "counts/counts.hpp"

namespace ptool {

/// One count, whatever the format that it was read from.
struct Row {
  std::int64_t time_ns = 0;  ///< The end of its interval; 0 if it has none.
  std::uint32_t place = 0;   ///< From LayoutBuilder::place_index().
  std::uint32_t event = 0;   ///< From LayoutBuilder::event_index().
  Cell cell;
  const ErrorParts* errors = nullptr;  ///< Valid until the next row is read.
  bool is_elapsed = false;             ///< A duration_time row: its value is in ns, and it has no place or event.
  bool is_summary = false;             ///< It repeats the whole run's total.
};

/// What a reader could not use.
struct Losses {
  std::size_t skipped_lines = 0;
  std::size_t first_skipped_line = 0;
  std::size_t torn_line = 0;                 ///< The last line, if it stops part way.
  std::optional<std::int64_t> torn_time_ns;  ///< That line's interval, if so much of it is there.
  std::size_t next_run_line = 0;             ///< Where reading stopped because another run begins.

  void skip(std::size_t line, std::size_t count = 1) {
    if (skipped_lines == 0 || line < first_skipped_line) first_skipped_line = line;
    skipped_lines += count;
  }
};

/// Turns the lines of one format into rows.
class RowReader {
 public:
  virtual ~RowReader() = default;

  [[nodiscard]] virtual bool has_intervals() const = 0;
  /// Whether the cells have their `seconds`.
  [[nodiscard]] virtual bool has_running_times() const = 0;
  /// False at the end.
  virtual bool next(Row& row) = 0;
};

}  // namespace ptool
