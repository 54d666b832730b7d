#pragma once

#include <string>
#include <string_view>

namespace ptool {

/// A file that is only ever replaced whole: a reader sees the old content or the new, and a failure keeps the old.
class AtomicFile {
 public:
  /// Throws Error now if the path cannot be replaced, and leaves nothing behind. A symbolic link is followed.
  explicit AtomicFile(std::string path);

  /// Throws Error on failure.
  void replace(std::string_view content) const;

 private:
  std::string name_;    ///< As the user gave it.
  std::string target_;  ///< Where its links lead.
};

}  // namespace ptool
