#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// A format for programs, which takes the place of the text.
struct ExportFormat {
  std::string_view option;
  std::string_view help;
  std::unique_ptr<Output> (*make)(Sink& sink, const OutputContext& context);
};

/// One JSON object for each value, absent ones too. Its fields are a promise: see docs/exports.md.
std::unique_ptr<Output> make_jsonl_output(Sink& sink, const OutputContext& context);
/// Counters in Chrome's trace format, under toplev's names.
std::unique_ptr<Output> make_trace_output(Sink& sink, const OutputContext& context);

inline constexpr std::array export_formats{
    ExportFormat{"--jsonl", "write a JSON object for each value", make_jsonl_output},
    ExportFormat{"--json", "write a Chrome trace, for Perfetto", make_trace_output},
};

}  // namespace ptool
