#include "cli/console.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {

void Console::notice(const std::string& text) {
  const std::lock_guard lock{mutex_};
  if (!quiet && noticed_.insert(text).second) err.write(formatted("ptool: {}\n", printable(text)));
}

void Console::report(const Error& error) {
  std::string text = formatted("ptool: error: {}\n", printable(error.what()));
  if (!error.remedy().empty()) append(text, "       {}\n", printable(error.remedy()));
  try {
    err.write(text);
  } catch (const Error&) {  // NOLINT(*-empty-catch): only the exit status is left to tell
  }
}

}  // namespace ptool
