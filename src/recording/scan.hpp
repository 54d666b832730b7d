#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/text.hpp"

// The innermost steps of reading a row. Each take function removes what it has read from the front of `text`.
namespace ptool::scan {

inline constexpr std::size_t word_size = 8;

/// Eight bytes, the first of them lowest.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, word_size);
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

/// Leaves `text` alone if it does not start with `prefix`. Fields are so short that a call to memcmp would cost more
/// than the comparison.
inline bool take(std::string_view& text, std::string_view prefix) {
  const std::size_t size = prefix.size();
  if (text.size() < size) return false;
  if (size < word_size) {
    for (std::size_t i = 0; i < size; ++i) {
      if (text[i] != prefix[i]) return false;
    }
  } else {
    const auto differs = [&](std::size_t at) { return load_word(&text[at]) != load_word(&prefix[at]); };
    for (std::size_t at = 0; at + word_size < size; at += word_size) {
      if (differs(at)) return false;
    }
    if (differs(size - word_size)) return false;
  }
  text.remove_prefix(size);
  return true;
}

inline bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

/// The most digits that always fit a signed 64-bit number.
inline constexpr std::size_t max_digits = 18;

/// Appends the leading digits to `number` and returns how many there were. Past max_digits, `number` means nothing.
inline std::size_t take_digits(std::string_view& text, std::uint64_t& number) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::size_t count = 0;
  if (text.size() >= word_size) {
    std::uint64_t digits = load_word(text.data()) ^ (each_byte * '0');
    if (((digits | (digits + each_byte * 6)) & (each_byte * 0xf0)) == 0) {
      // All eight bytes are 0 to 9: join neighbours into pairs, the pairs into fours, and those into one.
      digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ffU;
      digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffffU;
      number = number * 100'000'000 + ((digits * 10'000 + (digits >> 32U)) & 0xffffffffU);
      count = word_size;
    }
  }
  for (; count < text.size() && is_digit(text[count]); ++count) {
    number = number * 10 + static_cast<std::uint64_t>(text[count] - '0');
  }
  text.remove_prefix(count);
  return count;
}

/// A kernel id: at most nine digits.
inline bool take_id(std::string_view& text, int& id) {
  std::uint64_t number = 0;
  const std::size_t count = take_digits(text, number);
  id = static_cast<int>(number);
  return count > 0 && count <= 9;
}

}  // namespace ptool::scan
