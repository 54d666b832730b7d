#include "profile/write/source_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 1'000'000;

/// With "." and ".." worked out as far as the text allows.
std::vector<std::string_view> path_parts(std::string_view path) {
  std::vector<std::string_view> parts;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (!part.empty() && part != "." && part != "..") parts.push_back(part);
  }
  return parts;
}

/// One part at a time, so that what became a link or a FIFO since it was listed is neither followed nor waited for.
Descriptor open_beneath(const Descriptor& folder, const std::string& path) {
  const std::vector<std::string_view> parts = split(path, '/');
  Descriptor current;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const int mode = i + 1 < parts.size() ? O_PATH | O_DIRECTORY : O_RDONLY | O_NONBLOCK | O_NOCTTY;
    const int from = i == 0 ? folder.get() : current.get();
    current = Descriptor{::openat(from, std::string{parts[i]}.c_str(), mode | O_NOFOLLOW | O_CLOEXEC)};
    if (!current) break;
  }
  return current;
}

}  // namespace

SourceFolder::SourceFolder(std::string path, Origin origin, const Notify& notify) : origin_(origin) {
  // With a slash at its end, a link would be followed in spite of O_NOFOLLOW.
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  const int links = origin == Origin::database ? O_NOFOLLOW : 0;
  folder_ = Descriptor{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | links)};
  if (folder_) {
    list_files(path, notify);
    return;
  }
  const Error failure = system_failure(formatted("no source is taken from {}", path), errno);
  std::error_code ignored;
  notify(links != 0 && fs::is_symlink(path, ignored)
             ? formatted("no source is taken from {}, as it is a symbolic link; if you trust it, give it as --source",
                         path)
             : failure.what());
}

void SourceFolder::list_files(const std::string& path, const Notify& notify) {
  std::error_code error;
  const fs::path root = fs::canonical(path, error);
  location_ = root.string();
  std::size_t entries = 0;
  fs::recursive_directory_iterator entry{root, fs::directory_options::skip_permission_denied, error};
  for (; !error && entry != fs::end(entry) && ++entries <= most_entries; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name == ".git") entry.disable_recursion_pending();
    std::error_code ignored;
    if (entry->is_symlink(ignored) || !entry->is_regular_file(ignored)) continue;
    files_[name].push_back(entry->path().lexically_relative(root).string());
  }
  if (error || entries > most_entries) {
    notify(formatted("only a part of {} was searched for source: {}", path,
                     error ? error.message() : formatted("it has more than {} entries", most_entries)));
  }
}

SourceFile SourceFolder::find(std::string_view recorded_path) const {
  const std::vector<std::string_view> wanted = path_parts(recorded_path);
  const auto candidates = wanted.empty() ? files_.end() : files_.find(wanted.back());
  if (candidates == files_.end()) return {};
  // How many parts match; then, whether they include all of the file's path within the folder.
  std::pair<std::size_t, bool> best{0, false};
  std::vector<const std::string*> matches;
  for (const std::string& path : candidates->second) {
    const std::string whole = formatted("{}/{}", location_, path);
    const std::vector<std::string_view> parts = path_parts(whole);
    const std::size_t common =
        std::mismatch(wanted.rbegin(), wanted.rend(), parts.rbegin(), parts.rend()).first - wanted.rbegin();
    const std::pair score{common, common > static_cast<std::size_t>(std::ranges::count(path, '/'))};
    if (score > best) matches.clear();
    if (score >= best) matches.push_back(&path);
    best = std::max(best, score);
  }
  if (origin_ == Origin::database && best.first < wanted.size()) return {};
  if (matches.size() > 1) return {.note = formatted("{} files match its path equally well.", matches.size())};
  SourceFile file = read(*matches.front());
  if (file.text && best.first == 1 && origin_ == Origin::user) {
    file.note = "Only the base name matches the recorded path, so this may be another file.";
  }
  return file;
}

SourceFile SourceFolder::read(const std::string& path) const {
  const Descriptor file = open_beneath(folder_, path);
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {.path = path, .note = "It cannot be read."};
  }
  if (static_cast<std::size_t>(status.st_size) > most_file_bytes) {
    return {.path = path, .note = formatted("It is larger than {} MiB.", most_file_bytes >> 20U)};
  }
  std::string text(status.st_size, '\0');
  for (std::size_t filled = 0; filled < text.size();) {
    const std::size_t count = read_some(file.get(), std::span{text}.subspan(filled), path);
    if (count == 0) text.resize(filled);
    filled += count;
  }
  if (text.find('\0') != std::string::npos) return {.path = path, .note = "It is not text."};
  return {.path = path, .text = std::move(text)};
}

}  // namespace ptool
