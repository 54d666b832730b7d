#include "profile/read/folded_parser.hpp"

#include "base/text.hpp"

namespace ptool {
namespace {

/// A name may start with '#' too.
bool is_comment(std::string_view line) {
  return line.starts_with("# ") || (line.starts_with('#') && line.find(';') == npos);
}

}  // namespace

std::optional<FoldedLine> parse_folded_line(std::string_view line) {
  line = trim(line);
  const std::size_t gap = line.find_last_of(" \t");
  if (gap == npos) return std::nullopt;
  const auto count = parse_double(line.substr(gap + 1));
  if (!count || *count < 0) return std::nullopt;
  return FoldedLine{trim(line.substr(0, gap)), *count};
}

void FoldedParser::read(std::string_view line, std::size_t number) {
  line = trim(line);
  if (line.empty() || is_comment(line)) return;
  const auto folded = parse_folded_line(line);
  if (!folded) return unread_.note(number);
  std::size_t depth = 0;
  for (std::string_view rest = folded->stack; !rest.empty();) {
    const std::size_t separator = rest.rfind(';');
    const std::string_view name = trim(rest.substr(separator + 1));
    rest = rest.substr(0, separator == npos ? 0 : separator);
    if (name.empty()) continue;
    if (depth == frames_.size()) frames_.emplace_back();
    frames_[depth++].name = name;
  }
  ++stacks_;
  has_calls_ |= depth > 1;
  if (parse_folded_line(folded->stack)) ++stacks_with_two_counts_;
  consume_({.weight = folded->count, .frames = std::span{frames_}.first(depth)});
}

}  // namespace ptool
