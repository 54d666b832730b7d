#pragma once

#include <memory>
#include <string>

#include "base/sink.hpp"
#include "output/output.hpp"

// The layouts that people and scripts know from toplev.
namespace ptool {

/// Which parts of a line are written.
struct LineOptions {
  bool area = true;
  bool coverage = true;
  bool heading = true;
  bool abbreviate = false;
};

/// A line for each value.
std::unique_ptr<Output> make_flat_output(Sink& sink, const OutputContext& context, LineOptions options);
/// A line for each metric, and a column for each scope.
std::unique_ptr<Output> make_columns_output(Sink& sink, const OutputContext& context, LineOptions options);
std::unique_ptr<Output> make_columns_csv_output(Sink& sink, const OutputContext& context, std::string separator);

/// "# ptool VERSION on CPU" and the note, each as a line, or as much of them as the options leave.
std::string heading_lines(const OutputContext& context, LineOptions options);
/// The metric's path, or "...Name" for a deeper node if the options abbreviate. Safe for a terminal.
std::string line_name(const Metric& metric, LineOptions options);

}  // namespace ptool
