#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/file.hpp"

namespace ptool {

struct SourceFile {
  std::string path;  ///< Within the folder; empty if no one file matches.
  std::optional<std::string> text;
  std::string note;  ///< Why there is no text, or why it may be the wrong one. A sentence, or empty.
};

/// The regular files under a folder. A recorded path is only ever compared with their names, never opened, and no
/// symbolic link is followed, so a profile cannot reach any other file.
class SourceFolder {
 public:
  enum class Origin {
    database,  ///< The folder itself must be no link, and a file must match the whole recorded path.
    user,      ///< The file that matches the longest end of the recorded path is taken.
  };

  static constexpr std::size_t most_file_bytes = std::size_t{2} << 20U;

  /// A folder that cannot be read gets a notice, and has no files.
  SourceFolder(std::string path, Origin origin, const Notify& notify);

  [[nodiscard]] SourceFile find(std::string_view recorded_path) const;

 private:
  void list_files(const std::string& path, const Notify& notify);
  [[nodiscard]] SourceFile read(const std::string& path) const;

  Origin origin_;
  Descriptor folder_;
  std::string location_;                                                ///< Absolute.
  std::map<std::string, std::vector<std::string>, std::less<>> files_;  ///< Relative paths, by base name.
};

}  // namespace ptool
