#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/sink.hpp"

namespace ptool {
namespace {

Error write_failure(const std::string& name, int error) {
  return system_failure(formatted("cannot write {}", name), error);
}

std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  return ::realpath(path.c_str(), buffer.data()) != nullptr ? buffer.data() : path;
}

/// A new file in the target's folder, as a rename cannot leave its file system. It is removed unless it was renamed.
class Draft {
 public:
  Draft(const std::string& target, const std::string& name) {
    for (int attempt = 0; !file_; ++attempt) {
      path_ = formatted("{}.ptool-{}-{}.tmp", target.substr(0, target.rfind('/') + 1), ::getpid(), attempt);
      const int fd = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (fd < 0 && errno != EEXIST) throw write_failure(name, errno);
      file_ = Descriptor{fd};
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!renamed_) ::unlink(path_.c_str());
  }

  [[nodiscard]] int fd() const { return file_.get(); }
  [[nodiscard]] bool rename_to(const std::string& target) {
    renamed_ = std::rename(path_.c_str(), target.c_str()) == 0;
    return renamed_;
  }

 private:
  std::string path_;
  Descriptor file_;
  bool renamed_ = false;
};

}  // namespace

AtomicFile::AtomicFile(std::string path) : name_(std::move(path)), target_(resolved(name_)) {
  if (file_exists(target_) && !is_regular_file(target_)) {
    throw Error{formatted("cannot write {}: it is not a regular file", name_), "choose another name"};
  }
  if (::access(target_.c_str(), W_OK) != 0 && (errno != ENOENT || target_.empty())) throw write_failure(name_, errno);
  const Draft trial{target_, name_};
}

void AtomicFile::replace(std::string_view content) const {
  Draft draft{target_, name_};
  FileSink{draft.fd(), name_}.write(content);
  // Some file systems have no modes, which is no reason to lose the content.
  if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) ::fchmod(draft.fd(), old.st_mode & ACCESSPERMS);
  if (!draft.rename_to(target_)) throw write_failure(name_, errno);
}

}  // namespace ptool
