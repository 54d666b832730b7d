#pragma once

#include <string>

#include "base/error.hpp"
#include "profile/read/stack_sample.hpp"

namespace ptool {

enum class StackFormat { perf_script, perf_data, folded };

/// Hands each sample at `path` to `consume`, in the input's order and in constant memory. `source_lines` is as in
/// StackOptions. Lines that cannot be read are left out, with a notice. Throws Error, perhaps after some samples.
StackFormat read_samples(const std::string& path, bool source_lines, const SampleConsumer& consume,
                         const Notify& notify);

}  // namespace ptool
