#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "recording/csv_fields.hpp"

namespace ptool {

/// The dialect that reads most of these lines, as they are or, if that finds no running times, as they were before
/// someone edited them. Nothing if none of them is a count.
std::optional<CsvDialect> detect_csv_dialect(std::span<const std::string_view> lines);

}  // namespace ptool
