#pragma once

#include <memory>

#include "base/line_reader.hpp"
#include "recording/layout_builder.hpp"
#include "recording/row.hpp"

namespace ptool {

/// A reader of `perf stat -x` rows; null if the lines ahead hold none. `own_rows` is Header's.
std::unique_ptr<RowReader> open_csv_rows(LineReader& lines, bool own_rows, LayoutBuilder& builder, Losses& losses);

}  // namespace ptool
