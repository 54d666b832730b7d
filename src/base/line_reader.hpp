#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace ptool {

/// Bytes that are read once, in order. A decoder is a ByteSource that reads another.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Waits for at least one byte and returns how many it gave: 0 only at the end. Throws Error.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

/// Throws Error, naming the path, if it cannot be opened.
std::unique_ptr<ByteSource> open_bytes(const std::string& path);

/// Lines of text, seen in place in one buffer of fixed size.
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 20U;

  /// `name` is for messages.
  LineReader(std::unique_ptr<ByteSource> bytes, std::string name);

  /// The lines that are waiting, each with its newline; reads more if there are none. Empty only at the end.
  /// Throws Error at a line that is too long. Views stay valid until more is read.
  std::string_view fill();
  /// The same without reading, so it may be empty at any time.
  [[nodiscard]] std::string_view waiting() const { return waiting_; }
  /// Passes `count` waiting lines, which leaves `rest`.
  void advance(std::size_t count, std::string_view rest) {
    waiting_ = rest;
    line_number_ += count;
  }
  /// Passes the first waiting line and returns it, without LF or CRLF.
  std::string_view take();

  /// Of the line last passed, from 1.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  /// Whether the reader has come to a last line that had no newline, and was given one.
  [[nodiscard]] bool unterminated() const { return unterminated_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// "NAME:LINE", for the line last passed.
  [[nodiscard]] std::string position() const;

 private:
  std::unique_ptr<ByteSource> bytes_;
  std::string name_;
  using Buffer = std::array<char, max_line_bytes + 1>;
  std::unique_ptr<Buffer> buffer_;  ///< Not zeroed, so that it costs only the pages that are used.
  std::string_view waiting_;
  std::string_view partial_;  ///< The start of the line after those waiting.
  std::size_t line_number_ = 0;
  bool ended_ = false;
  bool unterminated_ = false;
};

/// Removes the first line from `lines` and returns it, without LF or CRLF.
std::string_view take_line(std::string_view& lines);

}  // namespace ptool
