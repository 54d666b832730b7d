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

}  // namespace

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
    renamed_ = renamed_ || std::rename(path_.c_str(), target.c_str()) == 0;
    return renamed_;
  }

 private:
  std::string path_;
  Descriptor file_;
  bool renamed_ = false;
};

AtomicFile::AtomicFile(std::string path) : name_(std::move(path)), target_(resolved(name_)) {
  if (file_exists(target_) && !is_regular_file(target_)) {
    throw Error{formatted("cannot write {}: it is not a regular file", name_), "choose another name"};
  }
  if (::access(target_.c_str(), W_OK) != 0 && (errno != ENOENT || target_.empty())) throw write_failure(name_, errno);
  const Draft trial{target_, name_};
}

void AtomicFile::replace(std::string_view content) const {
  AtomicSink sink{*this};
  sink.write(content);
  sink.commit();
}

AtomicSink::AtomicSink(AtomicFile file) : file_(std::move(file)) {}

AtomicSink::~AtomicSink() = default;

void AtomicSink::write(std::string_view text) {
  if (!draft_) draft_ = std::make_unique<Draft>(file_.target_, file_.name_);
  FileSink{draft_->fd(), file_.name_}.write(text);
}

void AtomicSink::commit() {
  write({});
  // Some file systems have no modes, which is no reason to lose the content.
  if (struct stat old{}; ::stat(file_.target_.c_str(), &old) == 0) ::fchmod(draft_->fd(), old.st_mode & ACCESSPERMS);
  if (!draft_->rename_to(file_.target_)) throw write_failure(file_.name_, errno);
}

}  // namespace ptool
