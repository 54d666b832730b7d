#include "profile/read/perf_script_parser.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

/// From --show-task-events and the like.
bool is_record(std::string_view line) {
  const std::size_t at = line.find("PERF_RECORD_");
  return at != std::string_view::npos && (at == 0 || line[at - 1] == ' ');
}

/// The frames of one address end with the function that holds the rest. perf marks that one as inlined too if its
/// symbol is an alias or a clone, such as "f.constprop.0".
void settle_inlined(std::span<StackFrame> frames) {
  for (std::size_t i = frames.size(); i-- > 0;) {
    if (!frames[i].inlined) continue;
    frames[i].inlined = i + 1 < frames.size() && frames[i + 1].address == frames[i].address;
    if (frames[i].inlined) frames[i].module = frames[i + 1].module;
  }
}

}  // namespace

void PerfScriptParser::read(std::string_view line, std::size_t number) {
  number_ = number;
  if (line.starts_with('\t') && (state_ == State::chain || state_ == State::header)) {
    // Text that is indented as a whole has tabs before its headers too, and "dd" is both a command and an address.
    const auto frame = has_indented_headers_ ? std::nullopt : parse_frame_line(line);
    if (frame) return read_chain_frame(*frame);
  }
  if (!trim(line).empty()) return read_other(line);
  blank_number_ = number;
  if (state_ == State::chain && !is_double_spaced_) state_ = State::ended;
  if (state_ == State::record) state_ = State::between;
}

bool PerfScriptParser::read_unterminated(std::string_view line, std::size_t number) {
  const std::string_view text = trim(line);
  if (text.empty() && !line.starts_with('\t')) return true;
  if (!text.empty()) read(line, number);
  const bool is_in_sample = state_ == State::header || state_ == State::chain;
  const bool is_whole = is_in_sample && frame_number_ == number && text.ends_with(')') &&
                        (!frames_[depth_ - 1].module.empty() || text.ends_with("([unknown])"));
  const bool follows_whole_sample = state_ == State::header && depth_ > 0 && header_number_ != number;
  if (!is_in_sample || is_whole || follows_whole_sample) return true;
  state_ = State::between;
  return false;
}

void PerfScriptParser::read_other(std::string_view line) {
  if (is_record(line)) {
    end_sample();
    state_ = State::record;
    return;
  }
  if (state_ == State::record && line.starts_with('\t') && !has_indented_headers_) return;
  const auto header = parse_header_line(line);
  if (line.starts_with('#') && (line.starts_with("# ") || !header || !header->is_certain())) return;
  if (header && header->is_certain() && fits_layout(*header)) {
    has_indented_headers_ |= line.starts_with('\t');
    return begin_sample(*header);
  }
  if (header && header->time) {
    end_sample();
    return unread_.note(number_);
  }
  if (read_source(line)) return;
  if (is_sample_trailer(line)) {
    if (state_ == State::chain) state_ = State::ended;
    return;
  }
  if (line.starts_with('\t')) {
    if (const auto frame = parse_frame_line(line)) return read_chain_frame(*frame);
    // The gap stays in the stack, lest the cost go to a caller.
    if (state_ == State::chain || (state_ == State::header && depth_ == 0 && is_certain_)) read_chain_frame({});
    return unread_.note(number_);
  }
  if (read_unindented_frame(line)) return;
  // Among certain headers, a doubtful one is damaged, or is some program's message.
  if (header && !has_certain_headers_) return begin_sample(*header);
  if (state_ == State::ended || (state_ == State::header && depth_ > 0)) end_sample();
  unread_.note(number_);
}

bool PerfScriptParser::fits_layout(const HeaderLine& header) const {
  return (header.time || !has_times_) && (!header.event.empty() || !has_events_);
}

bool PerfScriptParser::read_source(std::string_view line) {
  if (frame_number_ + 1 != number_ || depth_ == 0 || state_ == State::between) return false;
  // With an address before it, "f.js:12" is the name of compiled code.
  if (!line.starts_with("  ") || (line.starts_with("   ") && parse_frame_line(line))) return false;
  const auto source = parse_source_line(line);
  if (!source) return false;
  StackFrame& frame = frames_[depth_ - 1];
  frame.file = source->file;
  frame.line = source->line;
  frame.inlined |= source->inlined;
  return true;
}

/// Old versions of perf, and editors, leave out the tab.
bool PerfScriptParser::read_unindented_frame(std::string_view line) {
  if (state_ != State::chain && (state_ != State::header || depth_ > 0)) return false;
  const auto frame = parse_frame_line(line);
  if (!frame || (!is_certain_ && frame->module.empty())) return false;
  read_chain_frame(*frame);
  return true;
}

void PerfScriptParser::read_chain_frame(const FrameLine& frame) {
  if (state_ != State::chain && state_ != State::header) {
    // With only -F ip,sym, a sample's header is an empty line.
    if (blank_number_ == 0 || blank_number_ + 1 != number_) return unread_.note(number_);
    end_sample();
    if (has_headers_) return unread_.note(number_);
    begin_sample({});
    header_number_ = blank_number_;
  }
  if (state_ == State::header) {
    depth_ = 0;  // What the header had was a data address.
    is_double_spaced_ = blank_number_ > header_number_;
    state_ = State::chain;
  }
  push_frame(frame);
}

void PerfScriptParser::begin_sample(const HeaderLine& header) {
  end_sample();
  comm_ = header.comm;
  event_ = header.event;
  sample_ = {comm_, header.pid, header.tid, header.time, event_, header.period};
  state_ = State::header;
  header_number_ = number_;
  is_certain_ = header.is_certain();
  depth_ = 0;
  if (header.frame) push_frame(*header.frame);
  if (!is_certain_) return;
  has_certain_headers_ = true;
  has_times_ |= header.time.has_value();
  has_events_ |= !header.event.empty();
}

void PerfScriptParser::push_frame(const FrameLine& frame) {
  if (depth_ == most_frames) throw Error{formatted("a stack has more than {} frames", most_frames)};
  if (depth_ == frames_.size()) frames_.emplace_back();
  StackFrame& kept = frames_[depth_++];
  kept.name = frame.symbol.empty() ? unknown_symbol : frame.symbol;
  kept.inlined = frame.module == "inlined";
  kept.module = kept.inlined || frame.module == unknown_symbol ? std::string_view{} : frame.module;
  kept.file.clear();
  kept.line = 0;
  kept.address = frame.address;
  frame_number_ = number_;
}

void PerfScriptParser::end_sample() {
  const State state = std::exchange(state_, State::between);
  if (state == State::between || state == State::record) return;
  if (!is_certain_ && depth_ == 0) return unread_.note(header_number_);
  has_headers_ |= is_certain_ || !comm_.empty() || !event_.empty() || sample_.tid >= 0 || sample_.weight;
  const std::span frames = std::span{frames_}.first(depth_);
  settle_inlined(frames);
  sample_.frames = frames;
  consume_(sample_);
}

}  // namespace ptool
