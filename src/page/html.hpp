#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "base/format.hpp"

namespace ptool {

/// Safe as the text of an HTML or XML element, or in a quoted attribute. What either forbids is written as \xNN.
std::string escape_markup(std::string_view text);

/// Markup. It can be made only from a pattern in the source, so whatever comes from a user or a file stays text.
class Html {
 public:
  Html() = default;
  /// Each {} takes an argument: Html as it is, a number, or text, which is escaped.
  template <std::size_t size, typename... Arguments>
  explicit Html(const char (&pattern)[size], const Arguments&... arguments)
      : markup_(fill(pattern, {as_markup(arguments)...})) {}

  Html& operator+=(const Html& other) {
    markup_ += other.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& markup() const { return markup_; }
  [[nodiscard]] bool empty() const { return markup_.empty(); }

 private:
  template <typename Argument>
  static std::string as_markup(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Html>) {
      return argument.markup_;
    } else if constexpr (std::is_arithmetic_v<Argument>) {
      return formatted("{}", argument);
    } else {
      return escape_markup(argument);
    }
  }
  static std::string fill(std::string_view pattern, std::initializer_list<std::string> arguments);

  std::string markup_;
};

}  // namespace ptool
