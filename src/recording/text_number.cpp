#include "recording/text_number.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "recording/named_count.hpp"

namespace ptool {
namespace {

struct Digits {
  std::string_view mark;  ///< Before them; empty for the first.
  std::string_view text;
};

std::string_view leading_digits(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_digit)};
}

/// The mark and digits with which the number goes on, if it does.
std::optional<Digits> next_digits(std::string_view text) {
  // The last is the no-break space of Latin-1.
  for (const std::string_view mark : {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009", "\u066c", "\xa0"}) {
    if (!text.starts_with(mark)) continue;
    const std::string_view digits = leading_digits(text.substr(mark.size()));
    if (mark == " " ? digits.size() == 3 : !digits.empty()) return Digits{mark, digits};
  }
  return std::nullopt;
}

/// Threes, India's twos before a last three, or Taiwan's fours.
bool is_grouped(std::span<const Digits> parts) {
  if (parts.size() == 1) return true;
  const std::size_t last = parts.back().text.size();
  const std::size_t inner = parts[1].text.size();
  const bool sizes_fit = (last == 3 && (inner == 2 || inner == 3)) || (last == 4 && inner == 4);
  return sizes_fit && parts[0].text.size() <= inner && !parts[0].text.starts_with('0') &&
         std::ranges::all_of(parts.subspan(1), [&](const Digits& part) {
           return part.mark == parts[1].mark && (part.text.size() == inner || &part == &parts.back());
         });
}

char point_or_comma(std::string_view mark) { return mark == "." || mark == "," ? mark[0] : '\0'; }

}  // namespace

std::optional<TextNumber> take_text_number(std::string_view& text) {
  constexpr std::size_t most_parts = 12;
  std::vector<Digits> parts{{"", leading_digits(text)}};
  if (parts[0].text.empty()) return std::nullopt;
  std::string_view rest = text.substr(parts[0].text.size());
  for (auto part = next_digits(rest); part && parts.size() < most_parts; part = next_digits(rest)) {
    rest.remove_prefix(part->mark.size() + part->text.size());
    parts.push_back(*part);
  }
  if (!rest.empty() && !is_space(rest[0])) return std::nullopt;

  TextNumber number;
  const char last_mark = point_or_comma(parts.back().mark);
  const bool has_decimals = !is_grouped(parts);
  if (has_decimals) {
    const auto whole = std::span{parts}.first(parts.size() - 1);
    if (last_mark == 0 || !is_grouped(whole) || whole.back().mark == parts.back().mark) return std::nullopt;
    number.decimal_mark = last_mark;
  } else if (last_mark != 0 && parts.size() == 2) {
    if (parts[1].text.size() != 3 && last_mark == '.') return std::nullopt;
    if (parts[1].text.size() == 3) number.doubtful_mark = last_mark;
  } else if (last_mark != 0) {
    number.decimal_mark = last_mark == '.' ? ',' : '.';
  }
  std::string plain;
  for (const Digits& part : parts) {
    if (has_decimals && &part == &parts.back()) plain += '.';
    plain += part.text;
  }
  const auto value = parse_decimal(plain);
  if (!value) return std::nullopt;
  number.value = *value;
  text = rest;
  return number;
}

}  // namespace ptool
