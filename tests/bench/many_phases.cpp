// Measures multiplexing error, and how well ptool states it, on the tests' fake PMU with workloads of many phases.
#include <cstdio>

#include "base/format.hpp"
#include "fakes/accuracy.hpp"

int main() {
  using namespace std::chrono_literals;
  constexpr unsigned seeds = 30;
  struct Row {
    const char* title;
    ptool::test::AccuracyCase scenario;
  };
  const std::vector<Row> rows{
      {"12 phases", {.workload = {.phases = 12}}},
      {"12 phases, same IPC, watchdog", {.watchdog = true, .workload = {.phases = 12, .same_ipc = true}}},
      {"12 phases, often idle", {.workload = {.phases = 12, .idles = true}}},
      {"40 phases of 1 to 5 ms", {.workload = {.phases = 40, .shortest_ms = 1, .longest_ms = 5}}},
      {"5 phases of 100 to 400 ms", {.workload = {.phases = 5, .shortest_ms = 100, .longest_ms = 400}}},
      {"12 phases, 4 unrelated cores", {.cpus = 4, .workload = {.phases = 12, .cpus_in_step = false}}},
      {"12 phases, 0.3 s", {.duration = 300ms, .workload = {.phases = 12}}},
      {"12 phases, 10 s", {.duration = 10s, .workload = {.phases = 12}}},
  };
  std::puts("points, level 3                         by time   ptool  half-width  held");
  for (const auto& [cpu, model] : {std::pair{"skl", 0x5e}, {"spr", 0x8f}}) {
    for (Row row : rows) {
      row.scenario.model = model;
      const auto result = ptool::test::measure_accuracy(row.scenario, seeds);
      std::puts(ptool::formatted("{} {:34} {:8.2f} {:7.2f} {:11.2f} {:4.0f}%", cpu, row.title, result.plain_error,
                                 result.error, result.half_width, 100 * result.held)
                    .c_str());
    }
  }
}
