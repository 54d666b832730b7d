#pragma once

#include <cstdint>
#include <memory>

#include "counts/source.hpp"
#include "recording/recording.hpp"

namespace ptool {

/// A source that is read from text.
class TextSource : public Source {
 public:
  /// After next() has given an interval: the byte of the text at which the following one starts.
  [[nodiscard]] virtual std::uint64_t next_offset() const = 0;
  /// Reports what could not be used so far. next() is not called again.
  virtual void stop() = 0;
};

/// The intervals of `whole` that `from`, `to` and `subset` choose. It reads up to the first of them now, and never
/// beyond the last. Throws Error if the choice is malformed or holds none.
std::unique_ptr<Source> excerpt_of(std::unique_ptr<TextSource> whole, const ImportOptions& options);

}  // namespace ptool
