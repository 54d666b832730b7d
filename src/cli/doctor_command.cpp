#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "machine/read_machine.hpp"
#include "measure/checkup.hpp"

namespace ptool {
namespace {

constexpr std::string_view doctor_usage = R"(Usage: ptool doctor

Says what can be counted here, what stands in the way of the rest, and how to fix that. It changes no setting.
The exit status is 0 if hardware counters work, and 3 if they do not.
)";

std::size_t widest_topic(const std::vector<Finding>& findings) {
  std::size_t width = 0;
  for (const Finding& finding : findings) width = std::max(width, finding.topic.size());
  return width;
}

/// Lines are not wrapped, so that a command can be copied whole.
std::string checklist(const std::vector<Finding>& findings, std::size_t width) {
  constexpr std::array<std::string_view, 3> grades{"ok", "limited", "no"};
  std::string out;
  const auto row = [&](std::string_view grade, std::string_view topic, std::string_view lead, std::string_view text) {
    append(out, "  {:<7}  {:<{}}  {}{}\n", grade, printable(topic), width, lead, printable(text));
  };
  for (const Finding& finding : findings) {
    row(grades.at(static_cast<std::size_t>(finding.grade)), finding.topic, "", finding.detail);
    std::string_view lead = "fix: ";
    for (const std::string_view part : split(finding.remedy, ';')) {
      row("", "", lead, trim(part));
      lead = "     ";
    }
  }
  return out;
}

}  // namespace

int run_doctor(Arguments arguments, Console& console) {
  const auto words = OptionParser{std::string{doctor_usage}}.parse(arguments, OptionParser::Words::anywhere);
  if (!words.empty()) {
    throw Error{formatted("doctor takes no arguments, but was given '{}'", words.front()),
                "to measure a program of that name, write 'ptool -- doctor'"};
  }
  const Checkup checkup = run_checkup(*make_linux_kernel(), read_machine("", model_pmu_names()), "");
  const std::size_t width = std::max(widest_topic(checkup.checks), widest_topic(checkup.abilities));
  console.out.write(formatted("Checks\n{}\nWhat works here\n{}", checklist(checkup.checks, width),
                              checklist(checkup.abilities, width)));
  return checkup.hardware_counts ? 0 : static_cast<int>(ExitStatus::no_counters);
}

}  // namespace ptool
