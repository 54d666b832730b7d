#pragma once

#include "base/sink.hpp"
#include "counts/source.hpp"

namespace ptool {

/// Writes `perf stat -x';'` rows from which open_recording() gives back the same windows, bit for bit, provided that
/// their cells came from Cell::from_row() and their times are whole nanoseconds divided by 1e9.
class RecordingWriter {
 public:
  /// Writes the header.
  RecordingWriter(Sink& sink, const RunInfo& info);

  void write(const Layout& layout, const Counts& counts);

 private:
  Sink& sink_;
  bool has_intervals_;
};

}  // namespace ptool
