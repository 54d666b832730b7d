#pragma once

#include <memory>

#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// One JSON object for each value, absent ones too. Its fields are a promise: see docs/exports.md.
std::unique_ptr<Output> make_jsonl_output(Sink& sink, const OutputContext& context);

}  // namespace ptool
