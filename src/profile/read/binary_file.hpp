#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace ptool {

/// Reads fields at offsets that the file itself gave. Throws Error for any that is outside it.
class BinaryFile {
 public:
  /// Records of one size, which all lie within the file.
  struct Array {
    std::uint64_t start = 0;
    std::uint64_t count = 0;
    std::uint64_t stride = 0;

    /// A record's offset.
    [[nodiscard]] std::uint64_t operator[](std::uint64_t index) const { return start + index * stride; }
    [[nodiscard]] std::uint64_t bytes() const { return count * stride; }
  };

  BinaryFile(std::string_view bytes, std::endian order) : bytes_(bytes), order_(order) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::string_view bytes(std::uint64_t offset, std::uint64_t count) const;
  [[nodiscard]] std::uint8_t u8(std::uint64_t offset) const { return number<std::uint8_t>(offset); }
  [[nodiscard]] std::uint16_t u16(std::uint64_t offset) const { return number<std::uint16_t>(offset); }
  [[nodiscard]] std::uint32_t u32(std::uint64_t offset) const { return number<std::uint32_t>(offset); }
  [[nodiscard]] std::uint64_t u64(std::uint64_t offset) const { return number<std::uint64_t>(offset); }
  [[nodiscard]] double f64(std::uint64_t offset) const { return std::bit_cast<double>(u64(offset)); }
  /// The offset that is stored at `offset`. It is within the file, so adding a field's offset to it cannot overflow.
  [[nodiscard]] std::uint64_t pointer(std::uint64_t offset) const;
  /// Up to the next NUL.
  [[nodiscard]] std::string_view text(std::uint64_t offset) const;
  /// Checks `array`, whose records must have at least `least_stride` bytes. `what` names them, for errors.
  [[nodiscard]] Array checked(const Array& array, std::uint64_t least_stride, std::string_view what) const;

 private:
  template <typename Number>
  [[nodiscard]] Number number(std::uint64_t offset) const {
    const std::string_view field = bytes(offset, sizeof(Number));
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof(Number); ++i) {
      value = value << 8U | static_cast<unsigned char>(field[order_ == std::endian::big ? i : sizeof(Number) - 1 - i]);
    }
    return static_cast<Number>(value);
  }

  std::string_view bytes_;
  std::endian order_;
};

}  // namespace ptool
