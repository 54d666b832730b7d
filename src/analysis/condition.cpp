#include "analysis/condition.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/model.hpp"

namespace ptool {
namespace {

void collect_comparisons(const Formula& formula, std::vector<const Formula*>& comparisons) {
  const bool is_operation = formula.kind == Formula::Kind::operation;
  if (is_operation && (formula.op == Operator::logical_and || formula.op == Operator::logical_or ||
                       formula.op == Operator::logical_not)) {
    for (const Formula& argument : formula.arguments) collect_comparisons(argument, comparisons);
  } else if (is_operation && formula.op >= Operator::less && formula.op <= Operator::not_equal) {
    comparisons.push_back(&formula);
  } else {
    throw Error{"it is not a comparison", "write it as 'Memory_Bound > 40', in quotes; percentages are from 0 to 100"};
  }
}

}  // namespace

Condition::Condition(std::string text) : text_(std::move(text)) {
  const auto slot_of = [&](const std::string& name, bool over) {
    if (over) throw Error{"over() belongs in a model's threshold"};
    if (std::ranges::count(names_, name) == 0) names_.push_back(name);
    return static_cast<std::uint32_t>(std::ranges::find(names_, name) - names_.begin());
  };
  with_context(formatted("'{}'", text_), [&] {
    if (text_.find('%') != std::string::npos)
      throw Error{"it has a '%'", "leave that out; percentages are from 0 to 100"};
    const Formula formula = parse_formula(text_);
    std::vector<const Formula*> comparisons;
    collect_comparisons(formula, comparisons);
    program_ = compile_on_values(formula, slot_of);
    for (const Formula* comparison : comparisons) comparisons_.push_back(compile_on_values(*comparison, slot_of));
    if (names_.empty()) throw Error{"it uses no metric"};
  });
}

std::optional<std::string> Condition::check(const std::function<const Value*(const std::string&)>& value_of) const {
  const auto refuse = [&](const std::string& cause, std::string remedy = {}) {
    return Error{formatted("cannot judge '{}': {}", text_, cause), std::move(remedy)};
  };
  std::vector<double> slots;
  std::vector<std::string> words;
  for (const std::string& name : names_) {
    const Value* value = value_of(name);
    if (value == nullptr) throw refuse(formatted("{} was not measured", name));
    if (!value->present()) {
      throw refuse(formatted("{} has no value ({})", name, value->reason),
                   formatted("if a recording lacks its events, record again with --nodes +{}", value->metric->name));
    }
    if (value->status == Status::unreliable) throw refuse(formatted("{} is unreliable ({})", name, value->reason));
    slots.push_back(value->value);
    words.push_back(
        formatted("{} = {:.6g}{}", name, value->value, value->status == Status::estimate ? " (an estimate)" : ""));
  }
  std::vector<double> scratch;
  for (const Program& comparison : comparisons_) {
    if (std::isnan(comparison.run(slots, scratch))) throw refuse("it divides by zero");
  }
  return program_.run(slots, scratch) != 0 ? std::optional{join(words, ", ")} : std::nullopt;
}

const Value* find_spelled(const ScopeReport& scope, std::string_view name) {
  const auto is_name = [&](const std::string& spelling) { return equals_ignoring_case(spelling, name); };
  const Value* found = nullptr;
  for (const Value& value : scope.values) {
    if (is_name(value.metric->path)) return &value;
    if (found == nullptr && std::ranges::any_of(spellings_of(*value.metric), is_name)) found = &value;
  }
  return found;
}

}  // namespace ptool
