#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "analysis/report.hpp"

namespace ptool {

/// A worksheet, written from left to right and from top to bottom.
class Sheet {
 public:
  static constexpr std::uint32_t max_rows = 1'048'576;

  virtual ~Sheet() = default;

  /// A bold row that stays in view, and to which the columns are fitted.
  virtual void header(std::span<const std::string> names) = 0;
  virtual void widen(int column, double characters) = 0;
  /// Never a formula, whatever it holds.
  virtual void text(std::string_view text) = 0;
  /// Empty if it is unknown. The cell's format marks an estimate with ~ and an unreliable value with ?.
  virtual void number(double value, Status status) = 0;
  void number(double value) { number(value, Status::ok); }
  virtual void end_row() = 0;
  [[nodiscard]] virtual std::uint32_t rows() const = 0;
  /// Adds, below earlier charts, the percentages in some columns of `data`, stacked, against its first column.
  virtual void chart(std::string_view title, const Sheet& data, int first_column,
                     std::span<const std::string> series) = 0;
};

/// An .xlsx file in the making. Its rows wait in temporary files, not in memory.
class Workbook {
 public:
  virtual ~Workbook() = default;

  virtual Sheet& add_sheet(const std::string& name) = 0;
  /// The file's bytes. Nothing can be added afterwards.
  virtual std::string finish() = 0;
};

/// Throws Error if libxlsxwriter is missing.
std::unique_ptr<Workbook> make_workbook();

}  // namespace ptool
