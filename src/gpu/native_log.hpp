#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/line_reader.hpp"
#include "base/sink.hpp"
#include "gpu/gpu_log.hpp"

// The log that `ptool gpu -c` saves; docs/gpu.md describes it. Every later ptool must read version 1.

namespace ptool {

class NativeLogWriter {
 public:
  /// `outline` has no samples yet.
  NativeLogWriter(GpuLog outline, Sink& sink);

  /// `values` has one for each series; NaN if it is absent.
  void add(double seconds, std::span<const double> values);
  /// Nothing reaches the sink before this.
  void flush();
  /// Ends the log, and returns exactly what a reader will find in it. There must be a sample.
  GpuLog finish() &&;

 private:
  GpuLog log_;
  Sink& sink_;
  std::string unwritten_;
};

/// Whether text starts as such a log does, of any version.
bool is_native_log(std::string_view text);

/// Throws Error, naming the line, if the log is damaged or of a later version, or has no complete sample.
GpuLog read_native_log(LineReader& lines, const Notify& notify);

}  // namespace ptool
