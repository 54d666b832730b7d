#include "recording/collection_script.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "machine/read_machine.hpp"
#include "recording/header.hpp"
#include "recording/script_data.hpp"

namespace ptool {
namespace {

/// Mode letters go on each event: perf would append a group's to the names.
std::string core_event(const EncodedEvent& each, const CoreType& type, int group) {
  EventSpelling spelling{.pmu = type.pmu.name, .name = each.event.kernel_name, .mode = each.id.mode};
  if (!spelling.name.empty()) {
    if (type.label.empty()) spelling.pmu.clear();
    return format_event(spelling);
  }
  const std::string label = group_label(group, type.pmu.name, each.id.config[0], each.id.config[1], each.id.mode);
  const std::string_view mode = std::array{"", "u", "k"}.at(static_cast<std::size_t>(each.id.mode));
  // An Arm PMU's name depends on the firmware, but a raw event finds it.
  if (type.vendor == Vendor::arm && type.label.empty())
    return formatted("r{:x}/name={}/{}", each.id.config[0], label, mode);
  return formatted("{}/{},name={}/{}", type.pmu.name, format_terms(each.event.terms), label, mode);
}

void add_core_groups(const Plan& plan, int& next_group, std::vector<std::string>& events) {
  const auto add = [&](const EventSet& set, std::string_view modifier) {
    if (set.empty()) return;
    std::vector<std::string> members;
    for (const EncodedEvent& each : plan.members(set)) members.push_back(core_event(each, *plan.type, next_group));
    ++next_group;
    events.push_back(formatted("{{{}}}{}", join(members, ","), modifier));
  };
  add(plan.packing.pinned, ":D");
  for (const EventSet& group : plan.packing.groups) add(group, "");
}

void add_other_events(const Plan& plan, Mode mode, std::vector<std::string>& events) {
  for (const EncodedEvent& each : plan.members(plan.other_events)) {
    const Event& event = each.event;
    std::vector<std::string> spellings;
    if (event.pmu == "software") spellings.push_back(format_event({.name = event.kernel_name, .mode = mode}));
    for (const Pmu* pmu : plan.type->instances_for(event)) {
      if (event.pmu != "software") spellings.push_back(format_event({pmu->name, event.kernel_name, event.terms}));
    }
    std::ranges::copy_if(spellings, std::back_inserter(events),
                         [&](const std::string& spelling) { return std::ranges::count(events, spelling) == 0; });
  }
}

/// One option and its value to a line.
std::string continued_lines(std::span<const std::string> words) {
  std::string out;
  for (const std::string& word : words)
    append(out, "{}{}", word.starts_with('-') ? " \\\n    " : " ", shell_quote(word));
  return out;
}

/// Replaces each @NAME@. What is put in is not searched again.
std::string fill(std::string_view text, const std::map<std::string_view, std::string>& values) {
  std::string out;
  while (!text.empty()) {
    const std::size_t close = text.starts_with('@') ? text.find('@', 1) : std::string_view::npos;
    const auto value = close == std::string_view::npos ? values.end() : values.find(text.substr(1, close - 1));
    out += value == values.end() ? text.substr(0, 1) : value->second;
    text.remove_prefix(value == values.end() ? 1 : close + 1);
  }
  return out;
}

}  // namespace

std::vector<std::string> perf_stat_arguments(std::span<const Plan> plans, const RunInfo& info,
                                             const ScriptOptions& options) {
  std::vector<std::string> events;
  int next_group = 0;
  for (const Plan& plan : plans) add_core_groups(plan, next_group, events);
  for (const Plan& plan : plans) add_other_events(plan, options.mode, events);

  std::vector<std::string> words{"-x;"};
  if (options.interval_ms > 0) words.insert(words.end(), {"-I", std::to_string(options.interval_ms)});
  if (info.subject == Subject::cpus) words.insert(words.end(), {"-a", "-A"});
  std::ranges::copy(options.perf_options, std::back_inserter(words));
  for (const std::string& event : events) words.insert(words.end(), {"-e", event});
  return words;
}

std::string collection_script(const Processor& processor, std::span<const Plan> plans, const RunInfo& info,
                              const ScriptOptions& options) {
  RunInfo header = info;
  header.machine = {};
  const std::string cpu = printable(processor.title.empty() ? info.machine.cpu_name() : processor.title);
  return fill(script_data().front().text,
              {{"CPU", cpu},
               {"QUOTED_CPU", shell_quote(cpu)},
               {"IDS", shell_quote(formatted(" {} ", join(processor.ids, " ")))},
               {"NEEDS_COMMAND", info.subject == Subject::tasks ? "yes" : "no"},
               {"HAS_INTERVALS", options.interval_ms > 0 ? "yes" : "no"},
               {"RECORDS", options.record ? "yes" : "no"},
               {"HEADER", std::string{trim(format_header(header))}},
               {"CPUINFO_PATTERN", shell_quote(cpuinfo_line_pattern())},
               {"TOPOLOGY_FILES", join(topology_file_patterns(model_pmu_names()), " \\\n    ")},
               {"ARGUMENTS", continued_lines(perf_stat_arguments(plans, info, options))}});
}

}  // namespace ptool
