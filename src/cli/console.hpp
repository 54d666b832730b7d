#pragma once

#include <unistd.h>

#include <mutex>
#include <set>
#include <string>

#include "base/error.hpp"
#include "base/sink.hpp"

namespace ptool {

/// The process's standard streams.
class Console {
 public:
  FileSink out{STDOUT_FILENO, "standard output"};
  FileSink err{STDERR_FILENO, "standard error"};
  bool quiet = false;

  /// Each notice is printed once. Any thread may give one.
  void notice(const std::string& text);
  [[nodiscard]] Notify notifier() {
    return [this](const std::string& text) { notice(text); };
  }
  void report(const Error& error);

 private:
  std::mutex mutex_;
  std::set<std::string> noticed_;
};

}  // namespace ptool
