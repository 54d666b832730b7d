#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "machine/saved_text.hpp"
#include "machine/sysfs.hpp"

namespace ptool {

/// The CPU, node and PMU files that a saved topology text tells of. PMUs appear under `pmu_folder`, wherever the text
/// has them, and a table of CPUs appears as topology files.
class SavedSysfs final : public Sysfs {
 public:
  /// Both arguments must outlive this. Throws Error if the text is neither empty nor a topology.
  SavedSysfs(std::string_view text, std::string_view name);

  [[nodiscard]] std::optional<std::string> read(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override;
  [[nodiscard]] bool exists(const std::string& path) const override;
  [[nodiscard]] Error malformed(const std::string& path, std::string_view expected) const override;

 private:
  struct File {
    std::optional<std::string_view> content;
    std::size_t line = 0;
  };

  void add_listed(const Line& line, const std::set<std::string_view>& pmu_devices);
  void add_table_row(const Line& line);
  void add(std::string path, const File& file);

  SavedText text_;
  std::map<std::string, File, std::less<>> files_;
};

}  // namespace ptool
