#pragma once

#include <memory>
#include <string>

#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// toplev's columns, then Status, Cgroup and Host.
std::unique_ptr<Output> make_csv_output(Sink& sink, const OutputContext& context, std::string separator);

}  // namespace ptool
