#include "base/sink.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/format.hpp"

namespace ptool {

FileSink::FileSink(std::string path) : name_(std::move(path)), created_(!file_exists(name_)) {
  fd_ = ::open(name_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (const int error = errno; fd_ < 0) throw system_failure(formatted("cannot write {}", name_), error);
  owned_ = Descriptor{fd_};
}

FileSink::~FileSink() {
  if (created_ && !written_) ::unlink(name_.c_str());
}

void FileSink::write(std::string_view text) {
  const auto failure = [&](int error) { return system_failure(formatted("cannot write {}", name_), error); };
  // Pipes and devices cannot be truncated, and say EINVAL.
  if (!std::exchange(written_, true) && owned_ && ::ftruncate(fd_, 0) != 0 && errno != EINVAL) throw failure(errno);
  while (!text.empty() && !closed_) {
    if (const ssize_t size = ::write(fd_, text.data(), text.size()); size >= 0) {
      text.remove_prefix(static_cast<std::size_t>(size));
    } else if (errno == EPIPE) {
      closed_ = true;
    } else if (errno == EAGAIN) {
      pollfd room{.fd = fd_, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw failure(errno);
    }
  }
}

}  // namespace ptool
