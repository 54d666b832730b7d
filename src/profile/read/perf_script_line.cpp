#include "profile/read/perf_script_line.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"

namespace ptool {
namespace {

// Where words alone leave a doubt, perf's padding settles it. These widths include the space before the field.
constexpr std::size_t address_width = 17;
constexpr std::size_t period_width = 11;
constexpr std::size_t id_width = 6;
constexpr std::size_t comm_width = 16;
constexpr int highest_id = 1 << 22;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }
bool is_decimal(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }
bool is_hex(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_hex_digit); }

/// A word, and the text on either side of it.
struct Word {
  std::string_view before;  ///< Without the blanks before the word.
  std::string_view text;    ///< Empty if there is no word.
  std::string_view after;
  std::size_t width = 0;  ///< With those blanks.
};

Word word_from(std::string_view line, std::size_t from) {
  std::size_t start = from;
  while (start < line.size() && is_blank(line[start])) ++start;
  std::size_t end = start;
  while (end < line.size() && !is_blank(line[end])) ++end;
  return {line.substr(0, from), line.substr(start, end - start), line.substr(end), end - from};
}

Word first_word(std::string_view line) { return word_from(line, 0); }
Word next_word(std::string_view line, const Word& word) { return word_from(line, line.size() - word.after.size()); }

Word last_word(std::string_view line) {
  std::size_t from = line.size();
  while (from > 0 && is_blank(line[from - 1])) --from;
  while (from > 0 && !is_blank(line[from - 1])) --from;
  while (from > 0 && is_blank(line[from - 1])) --from;
  return word_from(line, from);
}

template <typename Predicate>
std::optional<Word> find_word(std::string_view line, const Predicate& matches) {
  for (Word word = first_word(line); !word.text.empty(); word = next_word(line, word)) {
    if (matches(word)) return word;
  }
  return std::nullopt;
}

std::string_view without_offset(std::string_view text) {
  std::size_t digits = text.size();
  while (digits > 0 && is_hex_digit(text[digits - 1])) --digits;
  return text.substr(0, digits).ends_with("+0x") ? text.substr(0, digits - 3) : text;
}

/// The position of the bracket that opens the module, or npos. Symbols and paths have brackets of their own.
std::size_t find_module(std::string_view text) {
  if (!text.ends_with(')')) return npos;
  const auto bracket_before = [text](std::size_t end) {
    const auto* const found = static_cast<const char*>(::memrchr(text.data(), '(', end));
    return found == nullptr ? npos : static_cast<std::size_t>(found - text.data());
  };
  const auto starts_word = [text](std::size_t at) { return at == 0 || is_blank(text[at - 1]); };
  const std::size_t last = bracket_before(text.size());
  if (last == npos || text.substr(last) == "(inlined)") return last;
  for (std::size_t at = last; at != npos; at = bracket_before(at)) {
    if (starts_word(at) && (text[at + 1] == '/' || text[at + 1] == '[')) return at;
  }
  return starts_word(last) && text.find_first_of(" ,*&)", last) == text.size() - 1 ? last : npos;
}

bool is_padded_address(const Word& word) { return word.width >= address_width && is_hex(word.text); }

/// Drops the fields that come after a frame on a header's line.
std::string_view without_trailer(std::string_view text) {
  for (const std::string_view start : {" ilen: ", " insn: ", " ABI:", " IPC: ", " 0x"}) {
    text = text.substr(0, text.find(start));
  }
  const std::size_t module = std::min(text.find(" (/"), text.find(" (["));
  if (module != npos && !trim(text).ends_with(')')) {
    if (const std::size_t end = text.find(") ", module); end != npos) return text.substr(0, end + 1);
  }
  return text;
}

/// The sampled place, in what follows the event. A payload, a data address or a latency may come before it.
std::optional<FrameLine> find_frame(std::string_view text) {
  std::optional<FrameLine> found;
  for (Word word = first_word(text); !word.text.empty(); word = next_word(text, word)) {
    if (found && word.text == "=>") break;  // a branch's target follows
    const bool is_first = word.before.empty();
    if (!is_padded_address(word) && !(is_first && is_hex(word.text))) continue;
    constexpr std::size_t longest_frame = 1U << 16U;  // which keeps a line of addresses from taking quadratic time
    const std::string_view rest = text.substr(word.before.size(), longest_frame);
    const auto frame = parse_frame_line(without_trailer(rest.substr(0, rest.find(" => "))));
    if (!frame || (found && frame->symbol.empty())) continue;
    // A pointer in a payload fills the width too, but has a single space before it.
    const bool stands_apart = is_padded_address(word) && (is_first || word.width > word.text.size() + 1);
    constexpr std::size_t shortest_bare_address = 6;
    if (stands_apart || !frame->module.empty() || (is_first && word.text.size() >= shortest_bare_address))
      found = frame;
  }
  return found;
}

std::optional<double> time_of(std::string_view word) {
  if (!word.ends_with(':')) return std::nullopt;
  word.remove_suffix(1);
  const std::size_t point = word.find('.');
  if (point == npos || !is_decimal(word.substr(0, point)) || !is_decimal(word.substr(point + 1))) return std::nullopt;
  return parse_double(word);
}

/// A command may be called "v 1.5: x", so a time with perf's six or nine decimals comes first.
std::optional<Word> find_time(std::string_view line) {
  constexpr std::size_t point_to_end = 8;
  const auto is_time = [](const Word& word) { return time_of(word.text).has_value(); };
  const auto is_full_time = [&](const Word& word) {
    return is_time(word) && word.text.size() - word.text.find('.') >= point_to_end;
  };
  const auto full = find_word(line, is_full_time);
  return full ? full : find_word(line, is_time);
}

bool is_event_name(std::string_view word) {
  return word.size() > 1 && word.ends_with(':') && !word.ends_with("::") && std::ranges::any_of(word, is_letter);
}

/// Without a time to go by, what follows must tell an event from a word of a command such as "io: 12".
bool is_event(const Word& word) {
  if (!is_event_name(word.text)) return false;
  const Word next = first_word(word.after);
  const bool is_past_comm = trim(word.before).size() + word.width > comm_width;
  return next.text.empty() || is_padded_address(next) || is_past_comm;
}

std::optional<int> id_of(std::string_view text) {
  const auto id = text == "-1" || is_decimal(text) ? parse_int(text) : std::nullopt;
  return id && *id <= highest_id ? id : std::nullopt;
}

bool read_id_pair(std::string_view word, HeaderLine& header) {
  const std::size_t slash = word.find('/');
  if (slash == npos) return false;
  const auto pid = id_of(word.substr(0, slash));
  const auto tid = id_of(word.substr(slash + 1));
  if (!pid || !tid) return false;
  header.pid = *pid;
  header.tid = *tid;
  return true;
}

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && id_of(word.substr(1, word.size() - 2));
}

/// Drops the time of day, the mode's letters and the CPU from the end.
std::string_view up_to_ids(std::string_view text) {
  Word word = last_word(text);
  const auto is_made_of = [](std::string_view part, std::string_view characters) {
    return !part.empty() && part.find_first_not_of(characters) == npos;
  };
  if (const Word date = last_word(word.before); is_made_of(word.text, "0123456789:.") &&
                                                std::ranges::count(word.text, ':') == 2 &&
                                                is_made_of(date.text, "0123456789-")) {
    word = last_word(text = date.before);
  }
  if (const Word ids = last_word(word.before);
      is_made_of(word.text, "KUHGgMESp") && (is_cpu(ids.text) || is_made_of(ids.text, "0123456789/-"))) {
    word = last_word(text = word.before);
  }
  return is_cpu(word.text) ? word.before : text;
}

void read_comm_and_ids(std::string_view text, HeaderLine& header) {
  text = up_to_ids(text);
  const Word word = last_word(text);
  const bool ends_aligned_comm =
      text.starts_with(' ') && word.before.size() + word.width == comm_width && word.width < id_width;
  if (read_id_pair(word.text, header)) {
    text = word.before;
  } else if (const auto id = id_of(word.text); id && !ends_aligned_comm) {
    header.tid = *id;
    text = word.before;
  }
  header.comm = trim(text);
}

std::optional<double> period_of(std::string_view word) {
  const auto period = is_decimal(word) ? parse_unsigned(word) : std::nullopt;
  return period ? std::optional{static_cast<double>(*period)} : std::nullopt;
}

std::optional<HeaderLine> parse_timed_header(const Word& time) {
  HeaderLine header{.time = time_of(time.text)};
  read_comm_and_ids(time.before, header);
  std::string_view rest = time.after;
  Word word = first_word(rest);
  if (const Word next = first_word(word.after);
      is_decimal(word.text) &&
      (is_event_name(next.text) || (!is_padded_address(word) && (next.text.empty() || is_hex(next.text))))) {
    header.period = period_of(word.text);
    if (!header.period) return std::nullopt;
    rest = word.after;
    word = next;
  }
  if (is_event_name(word.text)) {
    header.event = word.text.substr(0, word.text.size() - 1);
    rest = word.after;
  }
  header.frame = find_frame(rest);
  // An event in second place follows a damaged period.
  if (header.event.empty() && !header.frame && is_event_name(first_word(word.after).text)) return std::nullopt;
  return header;
}

std::optional<HeaderLine> parse_untimed_header(std::string_view line) {
  HeaderLine header;
  std::string_view start = line;
  const auto anchor = find_word(line, [](const Word& word) { return is_event(word) || is_padded_address(word); });
  if (anchor) {
    start = anchor->before;
    if (anchor->text.ends_with(':')) header.event = anchor->text.substr(0, anchor->text.size() - 1);
    header.frame = find_frame(header.event.empty() ? line.substr(start.size()) : anchor->after);
  }
  if (const Word last = last_word(start); is_decimal(last.text)) {
    const std::string_view previous = last_word(last.before).text;
    const std::size_t width = last.width + (last.before.empty() ? 1 : 0);
    if (width >= period_width || !id_of(last.text) || is_cpu(previous) || read_id_pair(previous, header)) {
      header.period = period_of(last.text);
      if (!header.period) return std::nullopt;
      start = last.before;
    }
  }
  read_comm_and_ids(start, header);
  // Only the kernel's own threads have longer names, and those have no spaces.
  if (header.comm.size() >= comm_width && header.comm.find(' ') != npos) return std::nullopt;
  return header;
}

}  // namespace

std::optional<FrameLine> parse_frame_line(std::string_view line) {
  FrameLine frame;
  std::size_t at = 0;
  while (at < line.size() && is_blank(line[at])) ++at;
  const std::size_t start = at;
  for (; at < line.size() && is_hex_digit(line[at]); ++at) {
    frame.address = frame.address << 4U | static_cast<unsigned>((line[at] & 0xf) + (line[at] >> 6) * 9);
  }
  if (at == start || at - start >= address_width || (at < line.size() && !is_blank(line[at]))) return std::nullopt;
  std::string_view text = trim(line.substr(at));
  if (const std::size_t module = find_module(text); module != npos) {
    frame.module = without_offset(text.substr(module + 1, text.size() - module - 2));
    text = trim(text.substr(0, module));
  }
  frame.symbol = without_offset(text);
  return frame;
}

std::optional<HeaderLine> parse_header_line(std::string_view line) {
  const auto time = find_time(line);
  return time ? parse_timed_header(*time) : parse_untimed_header(line);
}

std::optional<SourceLine> parse_source_line(std::string_view line) {
  SourceLine source;
  line = trim(line);
  if (constexpr std::string_view mark = "(inlined)"; line.ends_with(mark)) {
    source.inlined = true;
    line = trim(line.substr(0, line.size() - mark.size()));
  }
  line = line.substr(0, line.find(" (discriminator "));
  const std::size_t mark = line.find_last_of(":[+");
  if (mark == npos) return std::nullopt;
  const std::string_view number = line.substr(mark + 1);
  if (line[mark] == '[') {
    if (!number.ends_with(']') || !is_hex(number.substr(0, number.size() - 1))) return std::nullopt;
  } else if (!is_decimal(number) && number != "?") {
    return std::nullopt;
  } else if (line[mark] == ':' && !line.starts_with("??")) {
    source.file = line.substr(0, mark);
    source.line = parse_int(number).value_or(0);
  }
  return source;
}

bool is_sample_trailer(std::string_view line) {
  if (line.starts_with('|')) return is_decimal(first_word(line.substr(1)).text);
  constexpr std::array<std::string_view, 5> starts{"ilen: ", "insn: ", "ABI:", "IPC: ", "0x"};
  return is_blank(line.front()) &&
         std::ranges::any_of(starts, [text = trim(line)](std::string_view start) { return text.starts_with(start); });
}

}  // namespace ptool
