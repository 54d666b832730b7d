#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ptool {

/// The exit statuses that scripts depend on.
enum class ExitStatus : int {
  success = 0,
  condition_holds = 1,
  bad_input = 2,
  no_counters = 3,
  command_failed = 4,
  cannot_execute = 126,
  command_not_found = 127,
};

/// A failure that the user can act on: its cause and, where there is one, its remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, std::string remedy = {}, ExitStatus status = ExitStatus::bad_input)
      : std::runtime_error(cause), remedy_(std::move(remedy)), status_(status) {}

  [[nodiscard]] const std::string& remedy() const { return remedy_; }
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  std::string remedy_;
  ExitStatus status_;
};

/// "ACTION: No such file or directory", for an errno value.
Error system_failure(std::string_view action, int error_number);

/// Runs `action`, and puts "CONTEXT: " before the cause of any Error that it throws.
template <typename Action>
auto with_context(std::string_view context, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error{std::string{context} + ": " + error.what(), error.remedy(), error.status()};
  }
}

/// Receives what the user should know but that does not stop the run. One sentence, without a newline.
using Notify = std::function<void(const std::string&)>;

}  // namespace ptool
