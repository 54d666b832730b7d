#pragma once

#include <array>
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

/// Compares `size` bytes, at least Chunk of them, a chunk at a time. The last chunk may overlap the one before.
template <std::size_t Chunk>
[[gnu::always_inline]] inline bool equal_chunks(const char* a, const char* b, std::size_t size) {
  const auto equal_at = [&](std::size_t at) { return std::memcmp(a + at, b + at, Chunk) == 0; };
  if (!equal_at(0)) return false;
  for (std::size_t at = Chunk; at + Chunk < size; at += Chunk) {
    if (!equal_at(at)) return false;
  }
  return equal_at(size - Chunk);
}

/// Leaves `text` alone if it does not start with `prefix`. Fields are so short that a call to memcmp would cost more
/// than the comparison, so this uses only fixed sizes, which the compiler does in place.
[[gnu::always_inline]] inline bool take(std::string_view& text, std::string_view prefix) {
  const std::size_t size = prefix.size();
  if (text.size() < size) return false;
  bool equal = true;
  if (size == 1) {
    equal = text[0] == prefix[0];
  } else if (size >= 16) {
    equal = equal_chunks<16>(text.data(), prefix.data(), size);
  } else if (size >= 4) {
    equal = equal_chunks<4>(text.data(), prefix.data(), size);
  } else if (size >= 2) {
    equal = equal_chunks<2>(text.data(), prefix.data(), size);
  }
  if (equal) text.remove_prefix(size);
  return equal;
}

[[gnu::always_inline]] inline bool take(std::string_view& text, char c) {
  if (text.empty() || text.front() != c) return false;
  text.remove_prefix(1);
  return true;
}

/// Appends one digit to `number`.
[[gnu::always_inline]] inline bool take_digit(std::string_view& text, std::uint32_t& number) {
  if (text.empty() || !is_digit(text.front())) return false;
  number = number * 10 + static_cast<std::uint32_t>(text.front() - '0');
  text.remove_prefix(1);
  return true;
}

/// The most digits that always fit a signed 64-bit number.
inline constexpr std::size_t max_digits = 18;

inline constexpr std::array<std::uint32_t, word_size> powers_of_ten{1,      10,      100,       1000,
                                                                    10'000, 100'000, 1'000'000, 10'000'000};

/// The number whose digits are a word's bytes: joins neighbours into pairs, the pairs into fours, and those into one.
inline std::uint64_t join_digits(std::uint64_t word) {
  word = (word * 10 + (word >> 8U)) & 0x00ff00ff00ff00ffU;
  word = (word * 100 + (word >> 16U)) & 0x0000ffff0000ffffU;
  return (word * 10'000 + (word >> 32U)) & 0xffffffffU;
}

/// Appends the leading digits to `number` and returns how many there were. Past max_digits, `number` means nothing.
[[gnu::always_inline]] inline std::size_t take_digits(std::string_view& text, std::uint64_t& number) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::size_t count = 0;
  for (; count + word_size <= text.size(); count += word_size) {
    const std::uint64_t word = load_word(&text[count]) ^ (each_byte * '0');
    const std::uint64_t over_nine = (word | (word + each_byte * 6)) & (each_byte * 0xf0);
    if (over_nine == 0) {
      number = number * 100'000'000 + join_digits(word);
      continue;
    }
    const auto digits = static_cast<std::size_t>(std::countr_zero(over_nine)) / 8;
    if (digits > 0) number = number * powers_of_ten[digits] + join_digits(word << (8 * (word_size - digits)));
    text.remove_prefix(count + digits);
    return count + digits;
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
