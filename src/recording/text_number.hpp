#pragma once

#include <optional>
#include <string_view>

namespace ptool {

/// A number as some locale writes it: 1,234.56, 1.234,56, 1 234,56, 1'234.56 or 12,34,567.
struct TextNumber {
  double value = 0;        ///< With `doubtful_mark` taken for a thousands separator.
  char doubtful_mark = 0;  ///< The point or comma of a number like 1.234, which may be either.
  char decimal_mark = 0;   ///< Of the locale, if this number shows it.

  [[nodiscard]] double value_with(char locale_decimal_mark) const {
    return doubtful_mark != 0 && doubtful_mark == locale_decimal_mark ? value / 1000 : value;
  }
};

/// Removes such a number from the front of `text`, if a space or the end follows it.
std::optional<TextNumber> take_text_number(std::string_view& text);

}  // namespace ptool
