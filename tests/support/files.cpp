#include "support/files.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/sink.hpp"

namespace ptool::test {

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "ptool-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw system_failure("cannot make a temporary folder", errno);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::operator/(std::string_view name) const { return formatted("{}/{}", path_, name); }

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  std::string file = *this / name;
  std::filesystem::create_directories(std::filesystem::path{file}.parent_path());
  FileSink{file}.write(content);
  return file;
}

std::string source_path(std::string_view name) { return formatted("{}/{}", PTOOL_SOURCE_DIR, name); }

std::optional<std::string> reference_path(std::string_view name) {
  const char* folder = std::getenv("PTOOL_REFERENCE");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return formatted("{}/{}", folder, name);
}

void expect_golden(std::string_view name, const std::string& actual) {
  if (std::getenv("PTOOL_UPDATE_GOLDEN") != nullptr) FileSink{source_path(name)}.write(actual);
  EXPECT_EQ(read_file(source_path(name)), actual) << "PTOOL_UPDATE_GOLDEN=1 rewrites " << name;
}

}  // namespace ptool::test
