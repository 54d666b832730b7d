#include "recording/perf_report.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

std::string perf_program() {
  const char* const chosen = std::getenv("PERF");
  return chosen != nullptr && *chosen != '\0' ? chosen : "perf";
}

std::vector<std::string> environment_in_c_locale() {
  std::vector<std::string> variables{"LC_ALL=C"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view{*variable}.starts_with("LC_ALL=")) variables.emplace_back(*variable);
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// perf prints counts on standard error, like its complaints. Returns 0 or an errno value.
int spawn(std::vector<std::string> command, const Descriptor& standard_error, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, standard_error.get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<std::string> environment = environment_in_c_locale();
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, nullptr, pointers_to(command).data(),
                                 pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

class PerfReport final : public ByteSource {
 public:
  explicit PerfReport(const std::string& path) : name_(printable(path)) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot make a pipe", errno);
    output_ = Descriptor{ends[0]};
    const std::string perf = perf_program();
    const int error = spawn({perf, "stat", "-x;", "report", "-i", path}, Descriptor{ends[1]}, child_);
    if (error == 0) return;
    const Error failure = system_failure(formatted("cannot run {}", printable(perf)), error);
    throw Error{formatted("{} is a perf.data file, which only perf can read; {}", name_, failure.what()),
                "install perf, or set PERF to its path"};
  }
  PerfReport(const PerfReport&) = delete;
  PerfReport& operator=(const PerfReport&) = delete;
  ~PerfReport() override {
    if (child_ == 0) return;
    ::kill(child_, SIGKILL);
    wait();
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = read_some(output_.get(), buffer, "the output of perf");
    tail_.append(buffer.data(), size);
    if (tail_.size() > tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
    if (size == 0 && child_ != 0) check(wait());
    return size;
  }

 private:
  static constexpr std::size_t tail_bytes = 300;

  int wait() {
    const pid_t child = std::exchange(child_, 0);
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

  void check(int status) const {
    const std::string_view tail = trim(tail_);
    if (status != 0) {
      const std::string cause = WIFSIGNALED(status) ? formatted("it was ended by signal {}", WTERMSIG(status))
                                : tail.empty()      ? formatted("its exit status was {}", WEXITSTATUS(status))
                                                    : printable(tail.substr(tail.rfind('\n') + 1));
      throw Error{formatted("perf stat report cannot read {}: {}", name_, cause),
                  "check that the file is whole and yours, or set PERF to the perf that wrote it"};
    }
    if (tail.empty()) {
      throw Error{formatted("{} is a perf.data file in which perf stat report finds no counts", name_),
                  "record with perf stat record; perf record writes samples"};
    }
  }

  std::string name_;
  Descriptor output_;
  pid_t child_ = 0;   ///< 0 once it has been waited for.
  std::string tail_;  ///< The end of the output, where a complaint would be.
};

}  // namespace

std::unique_ptr<ByteSource> open_perf_report(const std::string& path) { return std::make_unique<PerfReport>(path); }

}  // namespace ptool
