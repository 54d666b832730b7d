#include "measure/import_setup.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "measure/live_setup.hpp"

namespace ptool {
namespace {

/// The PMUs of a hybrid part's core types, if the rows name any.
std::set<std::string> core_types_named(const Layout& layout) {
  std::set<std::string> named;
  for (const Measurement& measurement : layout.measurements) {
    const std::string pmu = parse_event(measurement.spelling).pmu;
    if (is_core_pmu_name(pmu) && pmu != "cpu") named.insert(pmu);
  }
  if (named.contains("cpu_core")) named.insert("cpu_atom");
  if (named.size() == 1 && !named.contains("cpu_atom")) named.clear();
  return named;
}

Machine with_pmus(Machine machine, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (machine.find_pmu(name) == nullptr) machine.pmus.push_back({.name = name, .is_core = true});
  }
  std::ranges::sort(machine.pmus, {}, &Pmu::name);
  return machine;
}

bool names_a_type(const Layout& layout, const Processor& processor) {
  return std::ranges::any_of(layout.measurements, [&](const Measurement& measurement) {
    const std::string pmu = parse_event(measurement.spelling).pmu;
    return std::ranges::any_of(processor.types, [&](const CoreType& type) { return type.pmu.name == pmu; });
  });
}

std::string some_events(const Layout& layout) {
  constexpr std::size_t most = 8;
  std::vector<std::string> names;
  for (const Measurement& measurement : layout.measurements) {
    if (std::ranges::count(names, measurement.spelling) == 0) names.push_back(measurement.spelling);
  }
  const std::string more = names.size() > most ? formatted(" and {} more", names.size() - most) : "";
  names.resize(std::min(names.size(), most));
  return join(names, ", ") + more;
}

}  // namespace

Processor processor_for_recording(const Source& source, const ModelOptions& options, const Notify& notify) {
  const Machine machine = with_pmus(source.info().machine, core_types_named(source.layout()));
  Processor processor = identify_processor(machine, options);
  notify_about_model(processor, machine, notify);
  if (!processor.hybrid() || names_a_type(source.layout(), processor)) return processor;
  // The types' counts may have been added up, so only what they have in common means anything.
  Processor common =
      identify_processor({.cpus = machine.cpus, .tsc_hz = machine.tsc_hz}, {.model_files = options.model_files});
  common.system = processor.system;
  return common;
}

void check_recording(const Source& source, const Processor& processor, const Selection& selection, bool single_thread,
                     const Notify& notify) {
  bool has_metrics = false;
  bool has_nodes = false;
  std::string lacking;
  std::vector<const CoreType*> types{&processor.system};
  for (const CoreType& type : processor.types) types.push_back(&type);
  for (const CoreType* type : types) {
    Binder binder{*type, source.info().subject, single_thread};
    binder.update(source.layout());
    const std::vector<CompiledMetric> compiled = binder.compile_all();
    bool type_has_nodes = false;
    for (std::size_t i = 0; i < compiled.size(); ++i) {
      const int level = type->model->metrics[i].level;
      has_metrics = has_metrics || !compiled[i].events.empty();
      type_has_nodes = type_has_nodes || (level > 0 && !compiled[i].events.empty());
      if (level == 1 && lacking.empty()) lacking = compiled[i].missing;
    }
    has_nodes = has_nodes || type_has_nodes;
    if (type_has_nodes && binder.guessed_smt()) {
      notify(formatted(
          "nothing says whether the target ran SMT; going by its events, it did{} (--force-cpuinfo settles it)",
          binder.conditions().smt_on ? "" : " not"));
    }
  }
  const std::string for_nodes = lacking.empty() ? "" : formatted("level 1 needs {} among others", lacking);
  if (!has_metrics) {
    throw Error{formatted("no metric follows from its events: {}", some_events(source.layout())),
                formatted("CPI needs cycles and instructions{}{}{}", for_nodes.empty() ? "" : "; ", for_nodes,
                          processor.name.empty() ? ". For raw or vendor events, name the CPU with --force-cpu" : "")};
  }
  if (!has_nodes && selection.level > 0 && !for_nodes.empty())
    notify("the recording has no top-down events: " + for_nodes);
}

}  // namespace ptool
