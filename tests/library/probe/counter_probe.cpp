// Measures regions whose counts are known, and prints "NAME VALUE..." lines for a test to judge.
//
//     counter_probe page|syscall STEP [EVENT...]
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <map>
#include <thread>

#include "ptool/counter.hpp"

namespace {

using ptool::CounterGroup;

struct Setup {
  std::vector<std::string> events;
  ptool::CounterOptions options;
};

constexpr std::uint64_t million = 1'000'000;

void execute_instructions(std::uint64_t count) {
  std::uint64_t turns = count / 2;
#if defined(__aarch64__)
  asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__)
  asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
  while (turns-- > 0) asm volatile("");
#endif
}

void measure(CounterGroup& group, std::uint64_t instructions) {
  const ptool::Region region{group};
  execute_instructions(instructions);
}

/// For each event: the scaled count or -1, the raw count, and the nanoseconds enabled and running.
void print(const CounterGroup& group) {
  std::printf("user_page %d\n", static_cast<int>(group.uses_user_page()));
  auto name = group.events().begin();
  for (const ptool::Reading& reading : group.read()) {
    std::printf("%s %.0f %s %s %s\n", (name++)->c_str(), reading.scaled().value_or(-1),
                std::to_string(reading.raw).c_str(), std::to_string(reading.enabled.count()).c_str(),
                std::to_string(reading.running.count()).c_str());
  }
}

void empty(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  group.start();
  group.stop();
  print(group);
  std::printf("calibrated %.0f\n", group.calibrate(100).front().median);
}

/// Two million instructions are inside the regions.
void loop(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  measure(group, million);
  group.reset();
  measure(group, million);
  execute_instructions(million);
  measure(group, million);
  print(group);
}

/// Two million, with a hundred sleeps among them. That is long enough for a task to visit each core type.
void sleeps(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  group.start();
  for (int i = 0; i < 100; ++i) {
    execute_instructions(2 * million / 100);
    ::usleep(1000);
  }
  group.stop();
  print(group);
}

/// A hundred million, in ten regions, while a dozen other groups want the counters.
void competing(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  std::vector<CounterGroup> rivals;
  while (rivals.size() < 12) rivals.emplace_back(setup.events, setup.options);
  for (CounterGroup& rival : rivals) rival.start();
  for (int i = 0; i < 10; ++i) measure(group, 10 * million);
  print(group);
}

/// The owner runs one million. A thread with a counter of its own runs ten, and then stops the owner's.
void other_thread(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  group.start();
  execute_instructions(million);
  std::thread{[&] {
    CounterGroup own{setup.events, setup.options};
    measure(own, 10 * million);
    group.stop();
  }}.join();
  print(group);
}

/// The parent runs one million, and its child leaves the region too.
void forked(const Setup& setup) {
  CounterGroup group{setup.events, setup.options};
  pid_t child = 0;
  int status = -1;
  {
    const ptool::Region region{group};
    child = ::fork();
    if (child > 0) ::waitpid(child, &status, 0);
    execute_instructions(million);
  }
  if (child == 0) return;
  std::printf("child %d\n", status);
  print(group);
}

void available(const Setup& setup) {
  for (const std::string& name : ptool::available_events(setup.options)) std::printf("%s 1\n", name.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(const Setup&)>> steps{{"empty", empty},
                                                                       {"loop", loop},
                                                                       {"sleeps", sleeps},
                                                                       {"competing", competing},
                                                                       {"other_thread", other_thread},
                                                                       {"forked", forked},
                                                                       {"available", available}};
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() < 3 || !steps.contains(words[2])) {
    std::puts("usage: counter_probe page|syscall STEP [EVENT...]");
    return 2;
  }
  try {
    steps.at(words[2])(
        {{words.begin() + 3, words.end()}, {.privilege = ptool::Privilege::user, .user_page = words[1] == "page"}});
  } catch (const ptool::CounterError& error) {
    std::printf("error: %s\n", error.what());
    return 1;
  }
  return 0;
}
