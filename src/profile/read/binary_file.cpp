#include "profile/read/binary_file.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace ptool {

std::string_view BinaryFile::bytes(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size() || count > size() - offset) {
    throw Error{formatted("it has {} bytes, but needs {} at offset {}", size(), count, offset)};
  }
  return bytes_.substr(offset, count);
}

std::uint64_t BinaryFile::pointer(std::uint64_t offset) const {
  const std::uint64_t target = u64(offset);
  if (target > size()) throw Error{formatted("the pointer at offset {} leads outside the file", offset)};
  return target;
}

std::string_view BinaryFile::text(std::uint64_t offset) const {
  const std::size_t end = bytes_.find('\0', offset);
  if (end == std::string_view::npos) throw Error{formatted("the text at offset {} has no end", offset)};
  return bytes_.substr(offset, end - offset);
}

BinaryFile::Array BinaryFile::checked(const Array& array, std::uint64_t least_stride, std::string_view what) const {
  if (array.count == 0) return {};
  if (array.stride < least_stride) throw Error{formatted("{} cannot have {} bytes each", what, array.stride)};
  if (array.start == 0 || array.start > size() || array.count > (size() - array.start) / array.stride) {
    throw Error{formatted("{} {} at offset {} do not fit in the file", array.count, what, array.start)};
  }
  return array;
}

}  // namespace ptool
