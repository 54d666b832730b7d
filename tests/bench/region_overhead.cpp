// What an empty start and stop costs: calibrate()'s figures for a group of events, and the time that the pair takes.
//
//     region_overhead [EVENT...]
#include <cstdio>

#include "ptool/counter.hpp"

namespace {

double nanoseconds_per_pair(ptool::CounterGroup& group) {
  constexpr int pairs = 20'000;
  const auto begin = std::chrono::steady_clock::now();
  for (int i = 0; i < pairs; ++i) {
    group.start();
    group.stop();
  }
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - begin).count() / pairs;
}

void report(const std::vector<std::string>& events, bool user_page) {
  ptool::CounterGroup group{events, {.user_page = user_page}};
  if (group.uses_user_page() != user_page) return;
  std::printf("%s, %s: %.0f ns a pair\n", user_page ? "user page" : "system calls",
              group.privilege() == ptool::Privilege::user ? "user mode" : "user and kernel mode",
              nanoseconds_per_pair(group));
  auto name = events.begin();
  for (const ptool::Overhead& overhead : group.calibrate()) {
    std::printf("  %-14s min %.0f, median %.0f, mean %.1f, max %.0f, deviation %.1f\n", (name++)->c_str(), overhead.min,
                overhead.median, overhead.mean, overhead.max, overhead.deviation);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> events(argv + 1, argv + argc);
  if (events.empty()) events = {"instructions"};
  try {
    for (const bool user_page : {true, false}) report(events, user_page);
  } catch (const ptool::CounterError& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
  return 0;
}
