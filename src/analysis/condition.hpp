#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report.hpp"
#include "model/program.hpp"

namespace ptool {

/// A --fail-if condition: a formula on metrics' values as they are shown.
class Condition {
 public:
  /// Throws Error if the text is malformed, or compares nothing.
  explicit Condition(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The metrics that it uses, as spelled, each once.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// `value_of` gives each name's value, or null. Returns the values in words if the condition holds. Throws Error if
  /// one is absent or unreliable, or the condition divides by zero: such a gate must not pass.
  [[nodiscard]] std::optional<std::string> check(const std::function<const Value*(const std::string&)>& value_of) const;

 private:
  std::string text_;
  std::vector<std::string> names_;
  Program program_;
  std::vector<Program> comparisons_;  ///< Its operands of `and` and `or`, which would pass over one without a value.
};

/// The scope's value by any spelling of its metric, absent or not; null if it has none. A full path comes first.
const Value* find_spelled(const ScopeReport& scope, std::string_view name);

}  // namespace ptool
