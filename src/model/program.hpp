#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "model/formula.hpp"

namespace ptool {

/// One operation on the results of earlier steps.
struct Step {
  Operator op = Operator::constant;
  std::array<std::uint32_t, 3> operands{};  ///< Earlier steps; for an input, its slot.
  double constant = 0;
};

/// A formula in flat form. NaN means "no value": division by zero gives it, arithmetic and comparisons pass it on, and
/// `and` and `or` ignore such an operand.
class Program {
 public:
  Program() = default;
  explicit Program(std::vector<Step> steps) : steps_(std::move(steps)) {}

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] bool empty() const { return steps_.empty(); }
  [[nodiscard]] bool is_constant() const { return steps_.size() == 1 && steps_.front().op == Operator::constant; }
  /// The slots that it reads, sorted.
  [[nodiscard]] std::vector<std::uint32_t> inputs() const;
  [[nodiscard]] bool reads(std::uint32_t slot) const;
  /// `scratch` is working memory, to be reused from call to call.
  double run(std::span<const double> slots, std::vector<double>& scratch) const;

 private:
  std::vector<Step> steps_;
};

/// Collects the steps of many formulas. Equal steps are stored once, and constants are folded.
class StepGraph {
 public:
  using Id = std::uint32_t;

  Id constant(double value);
  Id input(std::uint32_t slot);
  Id apply(Operator op, std::span<const Id> operands);
  [[nodiscard]] std::optional<double> constant_value(Id id) const;
  /// Just the steps that `result` needs.
  [[nodiscard]] Program extract(Id result) const;

 private:
  Id intern(const Step& step);

  std::vector<Step> steps_;
  std::map<std::tuple<Operator, std::array<std::uint32_t, 3>, std::uint64_t>, Id> ids_;
};

/// Gives the slot of a name, or of over(name). It throws Error for one that it does not know.
using SlotLookup = std::function<std::uint32_t(const std::string& name, bool over)>;

/// Compiles a formula on values that are already computed, such as a threshold.
Program compile_on_values(const Formula& formula, const SlotLookup& slot_of);

}  // namespace ptool
