#include "machine/cpu_ticks.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "machine/saved_text.hpp"

namespace ptool {

std::map<int, CpuTicks> read_cpu_ticks(const std::string& root) {
  enum Column : std::size_t { label, user, nice, system, idle, iowait, irq, softirq, steal, columns };
  const std::string stat = try_read_file(root + "/proc/stat").value_or("");
  std::map<int, CpuTicks> cpus;
  for (const std::string_view line : split(stat, '\n')) {
    const auto words = words_of(line, columns);
    const auto cpu = words.size() == columns ? number_after(words[label], "cpu") : std::nullopt;
    if (!cpu) continue;
    const auto at = [&](Column column) { return static_cast<double>(parse_unsigned(words[column]).value_or(0)); };
    cpus[*cpu] = {.user = at(user) + at(nice),
                  .system = at(system) + at(irq) + at(softirq),
                  .rest = at(idle) + at(iowait) + at(steal)};
  }
  return cpus;
}

}  // namespace ptool
