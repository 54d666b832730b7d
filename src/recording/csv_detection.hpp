#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "recording/csv_fields.hpp"

namespace ptool {

/// The dialect that reads most of these lines; nothing if none of them is a count.
std::optional<CsvDialect> detect_csv_dialect(std::span<const std::string_view> lines);

}  // namespace ptool
