#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace ptool {

/// What a formula gives when it divides by zero or lacks an input.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

enum class Operator : std::uint8_t {
  constant,
  input,
  negate,
  logical_not,
  absolute,
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  less,
  less_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  select,  ///< condition, then, else
};

/// A parsed formula; docs/model-format.md has the language.
struct Formula {
  enum class Kind { number, name, operation, call };

  Kind kind = Kind::number;
  double number = 0;
  std::string name;  ///< Of a name, or of a function that is not an operator.
  Operator op = Operator::constant;
  std::vector<Formula> arguments;
};

/// Throws Error, with the column, if the text is not a formula.
Formula parse_formula(std::string_view text);

/// Every name that it uses, in order and with repeats.
std::vector<std::string> names_in(const Formula& formula);

}  // namespace ptool
