#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/sink.hpp"

namespace ptool {

class Draft;

/// A file that is only ever replaced whole: a reader sees the old content or the new, and a failure keeps the old.
class AtomicFile {
 public:
  /// Throws Error now if the path cannot be replaced, and leaves nothing behind. A symbolic link is followed.
  explicit AtomicFile(std::string path);

  /// Throws Error on failure.
  void replace(std::string_view content) const;

 private:
  friend class AtomicSink;

  std::string name_;    ///< As the user gave it.
  std::string target_;  ///< Where its links lead.
};

/// Replaces a file with content that comes in pieces. Without commit(), the file stays as it was.
class AtomicSink final : public Sink {
 public:
  explicit AtomicSink(AtomicFile file);
  AtomicSink(const AtomicSink&) = delete;
  AtomicSink& operator=(const AtomicSink&) = delete;
  ~AtomicSink() override;

  void write(std::string_view text) override;
  /// Throws Error on failure. Later text is appended to the file.
  void commit();

 private:
  AtomicFile file_;
  std::unique_ptr<Draft> draft_;
};

}  // namespace ptool
