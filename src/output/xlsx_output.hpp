#pragma once

#include <memory>

#include "base/error.hpp"
#include "base/sink.hpp"
#include "output/output.hpp"

namespace ptool {

/// Writes a workbook to the sink, all at once, with the summary. Throws Error at once if libxlsxwriter is missing.
std::unique_ptr<Output> make_xlsx_output(Sink& sink, const OutputContext& context, const Notify& notify);

}  // namespace ptool
