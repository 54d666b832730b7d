#include "model/formula.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

/// Bounds the recursion of everything that walks a formula.
constexpr int max_depth = 400;

struct Infix {
  std::string_view token;
  int strength;
  Operator op;
  bool swapped = false;
};

constexpr int not_strength = 3;
constexpr int sign_strength = 7;
// A token comes before any that it starts with. Intel's files write ">=" with a space.
constexpr std::array<Infix, 18> infixes{{
    {"or", 1, Operator::logical_or},
    {"||", 1, Operator::logical_or},
    {"|", 1, Operator::logical_or},
    {"and", 2, Operator::logical_and},
    {"&&", 2, Operator::logical_and},
    {"&", 2, Operator::logical_and},
    {"<=", 4, Operator::less_equal},
    {"< =", 4, Operator::less_equal},
    {">=", 4, Operator::less_equal, true},
    {"> =", 4, Operator::less_equal, true},
    {"<", 4, Operator::less},
    {">", 4, Operator::less, true},
    {"==", 4, Operator::equal},
    {"!=", 4, Operator::not_equal},
    {"+", 5, Operator::add},
    {"-", 5, Operator::subtract},
    {"*", 6, Operator::multiply},
    {"/", 6, Operator::divide},
}};

struct Function {
  std::string_view name;
  std::size_t arity;  ///< 0 for two or more.
  std::optional<Operator> op;
};

constexpr std::array<Function, 8> functions{{
    {"min", 2, Operator::minimum},
    {"max", 2, Operator::maximum},
    {"d_ratio", 2, Operator::divide},
    {"abs", 1, Operator::absolute},
    {"either", 0, std::nullopt},
    {"estimate", 1, std::nullopt},
    {"optional", 1, std::nullopt},
    {"over", 1, std::nullopt},
}};

constexpr bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == ':'; }

template <typename... Operands>
Formula operation(Operator op, Operands... operands) {
  Formula formula{.kind = Formula::Kind::operation, .op = op};
  (formula.arguments.push_back(std::move(operands)), ...);
  return formula;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(trim(text)) {}

  Formula whole() {
    Formula formula = conditional(0);
    if (!rest_.empty()) fail("expected an operator");
    return formula;
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    if (rest_.empty()) throw Error{formatted("{} at the end", problem)};
    throw Error{
        formatted("{} at column {}, before '{}'", problem, rest_.data() - text_.data() + 1, rest_.substr(0, 16))};
  }

  void advance(std::size_t length) { rest_ = trim(rest_.substr(length)); }

  [[nodiscard]] bool at(std::string_view token) const {
    if (!rest_.starts_with(token)) return false;
    return !is_letter(token.front()) || rest_.size() == token.size() || !is_name_character(rest_[token.size()]);
  }

  bool take(std::string_view token) {
    if (!at(token)) return false;
    advance(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(formatted("expected '{}'", token));
  }

  Formula conditional(int depth) {
    Formula value = binary(0, depth);
    if (!take("if")) return value;
    Formula condition = binary(0, depth + 1);
    expect("else");
    return operation(Operator::select, std::move(condition), std::move(value), conditional(depth + 1));
  }

  Formula binary(int weakest, int depth) {
    Formula left = unary(depth);
    while (true) {
      const auto* infix = std::ranges::find_if(infixes, [&](const Infix& each) { return at(each.token); });
      if (infix == infixes.end() || infix->strength < weakest) return left;
      advance(infix->token.size());
      Formula right = binary(infix->strength + 1, ++depth);
      if (infix->swapped) std::swap(left, right);
      left = operation(infix->op, std::move(left), std::move(right));
    }
  }

  Formula unary(int depth) {
    if (depth > max_depth) fail("too long or too deeply nested");
    if (take("not")) return operation(Operator::logical_not, binary(not_strength, depth + 1));
    if (take("-")) return operation(Operator::negate, binary(sign_strength, depth + 1));
    if (take("(")) {
      Formula inner = conditional(depth + 1);
      expect(")");
      return inner;
    }
    if (const auto value = number()) return {.number = *value};
    std::string word = name();
    return take("(") ? call(word, depth) : Formula{.kind = Formula::Kind::name, .name = std::move(word)};
  }

  /// Nothing for a name that starts with a digit, such as 4K_Aliasing.
  std::optional<double> number() {
    if (rest_.empty() || !(is_digit(rest_.front()) || rest_.front() == '.')) return std::nullopt;
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const auto length = static_cast<std::size_t>(end - rest_.data());
    if (error != std::errc{}) fail("bad number");
    if (length < rest_.size() && is_name_character(rest_[length])) return std::nullopt;
    advance(length);
    return value;
  }

  std::string name() {
    std::size_t length = 0;
    for (bool in_modifier = false; length < rest_.size(); ++length) {
      const char c = rest_[length];
      const bool assigns = in_modifier && c == '=' && length + 1 < rest_.size() && is_digit(rest_[length + 1]);
      if (!is_name_character(c) && !assigns) break;
      in_modifier = in_modifier || c == ':';
    }
    if (length == 0 || at("if") || at("else") || at("and") || at("or")) fail("expected a number or a name");
    std::string word{rest_.substr(0, length)};
    advance(length);
    return word;
  }

  Formula call(const std::string& word, int depth) {
    const auto* function = std::ranges::find(functions, word, &Function::name);
    if (function == functions.end()) fail(formatted("unknown function '{}'", word));
    Formula formula = function->op ? operation(*function->op) : Formula{.kind = Formula::Kind::call, .name = word};
    do {
      formula.arguments.push_back(conditional(depth + 1));
    } while (take(","));
    if (function->arity == 0 ? formula.arguments.size() < 2 : formula.arguments.size() != function->arity) {
      fail(formatted("wrong number of arguments for {}()", word));
    }
    expect(")");
    return formula;
  }

  std::string_view text_;
  std::string_view rest_;
};

void collect_names(const Formula& formula, std::vector<std::string>& names) {
  if (formula.kind == Formula::Kind::name) names.push_back(formula.name);
  for (const Formula& argument : formula.arguments) collect_names(argument, names);
}

}  // namespace

Formula parse_formula(std::string_view text) { return Parser{text}.whole(); }

std::vector<std::string> names_in(const Formula& formula) {
  std::vector<std::string> names;
  collect_names(formula, names);
  return names;
}

}  // namespace ptool
