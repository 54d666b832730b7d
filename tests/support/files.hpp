#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace ptool::test {

/// A folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const;
  /// Creates the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;  // NOLINT(*-use-nodiscard)

 private:
  std::string path_;
};

/// A path in the checkout, such as "tests/recording/data/v1.csv".
std::string source_path(std::string_view name);

/// A path in the folder of reference data that PTOOL_REFERENCE names; nothing if it is not set.
std::optional<std::string> reference_path(std::string_view name);

/// Compares with a file in the checkout, or rewrites that file if PTOOL_UPDATE_GOLDEN is set.
void expect_golden(std::string_view name, const std::string& actual);

/// What the Error that `action` throws says, with its remedy on a second line; "no error" if it throws none.
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + ("\n" + error.remedy());
  }
  return "no error";
}

}  // namespace ptool::test
