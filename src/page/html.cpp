#include "page/html.hpp"

#include <stdexcept>

#include "base/text.hpp"

namespace ptool {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      append(escaped, "&#{};", int{c});
    } else {
      escaped += c;
    }
  }
  // Valid in UTF-8, but not in XML.
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = escaped.find(forbidden); at != std::string::npos; at = escaped.find(forbidden, at)) {
      escaped.replace(at, forbidden.size(), "\uFFFD");
    }
  }
  return escaped;
}

std::string Html::fill(std::string_view pattern, std::initializer_list<std::string> arguments) {
  constexpr std::string_view gap = "{}";
  std::string markup;
  for (const std::string& argument : arguments) {
    const std::size_t at = pattern.find(gap);
    if (at == std::string_view::npos) throw std::logic_error{"markup has more arguments than gaps"};
    markup.append(pattern.substr(0, at)).append(argument);
    pattern.remove_prefix(at + gap.size());
  }
  if (pattern.find(gap) != std::string_view::npos) throw std::logic_error{"markup has more gaps than arguments"};
  return markup.append(pattern);
}

}  // namespace ptool
