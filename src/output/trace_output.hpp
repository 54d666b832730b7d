#pragma once

#include <memory>

#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// Counters in Chrome's trace format, under toplev's names.
std::unique_ptr<Output> make_trace_output(Sink& sink, const OutputContext& context);

}  // namespace ptool
