#include "base/line_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"

namespace ptool {
namespace {

/// Small enough for a block to be still in the cache when it is parsed.
constexpr std::size_t block_bytes = std::size_t{64} << 10U;

class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(const std::string& path) : file_(open_for_reading(path)), path_(path) {}

  std::size_t read(std::span<char> buffer) override {
    while (true) {
      const ssize_t size = ::read(file_.get(), buffer.data(), buffer.size());
      if (size >= 0) return static_cast<std::size_t>(size);
      if (const int error = errno; error != EINTR) throw system_failure(formatted("cannot read {}", path_), error);
    }
  }

 private:
  Descriptor file_;
  std::string path_;
};

/// Turns each CR that ends a line by itself into LF. The last byte is left, as an LF may yet follow it.
void replace_lone_returns(std::span<char> text) {
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n' && text[i + 1] != '\r') text[i] = '\n';
  }
}

}  // namespace

std::unique_ptr<ByteSource> open_bytes(const std::string& path) { return std::make_unique<FileBytes>(path); }

LineReader::LineReader(std::unique_ptr<ByteSource> bytes, std::string name)
    : bytes_(std::move(bytes)), name_(std::move(name)), buffer_(std::make_unique_for_overwrite<Buffer>()) {}

std::string_view LineReader::fill() {
  if (!waiting_.empty() || ended_) return waiting_;
  std::size_t size = partial_.size();
  if (size > 0) std::memmove(buffer_->data(), partial_.data(), size);
  while (size < buffer_->size()) {
    const std::span<char> room = std::span{*buffer_}.subspan(size, std::min(block_bytes, buffer_->size() - size));
    std::size_t added = bytes_->read(room);
    if (added == 0) {
      ended_ = true;
      if (size == 0) return waiting_;
      unterminated_ = (*buffer_)[size - 1] != '\r';
      room[added++] = '\n';
    }
    // From one byte back, which may be a CR.
    const std::size_t start = size == 0 ? 0 : size - 1;
    const std::span<char> fresh = std::span{*buffer_}.subspan(start, size + added - start);
    const std::string_view fresh_text{fresh.data(), fresh.size()};
    const bool lacks_newline = fresh_text.find('\n') == std::string_view::npos;
    if (line_number_ == 0 || lacks_newline) replace_lone_returns(fresh);
    const std::size_t newline = fresh_text.rfind('\n');
    if (newline != std::string_view::npos) {
      const std::string_view text{buffer_->data(), size + added};
      waiting_ = text.substr(0, start + newline + 1);
      partial_ = text.substr(waiting_.size());
      return waiting_;
    }
    size += added;
  }
  throw Error{formatted("{}:{}: the line is longer than {} bytes", name_, line_number_ + 1, max_line_bytes),
              "check that this is the right file, and that it is text"};
}

std::string_view LineReader::take() {
  ++line_number_;
  return take_line(waiting_);
}

std::string LineReader::position() const { return formatted("{}:{}", name_, line_number_); }

std::string_view take_line(std::string_view& lines) {
  std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace ptool
