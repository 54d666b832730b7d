#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "machine/read_machine.hpp"
#include "recording/collection_script.hpp"

namespace ptool {
namespace {

std::vector<Plan> plan_without_probing(const Processor& processor, const Machine& machine, const Options& options) {
  const bool single_thread = options.metrics.models.single_thread;
  const bool counts_cpus =
      !single_thread || options.counting.target.whole_system || !options.counting.target.cpus.empty();
  const PlanOptions plan_options{.selection = options.metrics.selection,
                                 .mode = options.counting.mode,
                                 .single_thread = single_thread,
                                 .counts_cpus = counts_cpus,
                                 .counts_packages = counts_cpus && !options.counting.no_uncore,
                                 .wary_of_guest = machine.hypervisor,
                                 .pin_top = options.counting.pin_top,
                                 .no_core_wide = options.counting.no_core_wide,
                                 .reads_proc = false};
  std::vector<Plan> plans;
  for (const CoreType& type : processor.types) {
    if (type.pmu.cpus && type.pmu.cpus->empty()) continue;
    const CounterSet counters = without_watchdog(type, nominal_counters(type, options.counting.reserved_counters));
    plans.push_back(make_plan(type, plan_options, {counters}));
  }
  plans.push_back(make_system_plan(processor.system, plan_options, !plans.empty()));
  return plans;
}

/// Events of the whole core need the chosen CPUs' siblings too.
std::vector<int> with_siblings(const std::vector<int>& cpus, const Machine& machine) {
  std::set<int> all{cpus.begin(), cpus.end()};
  for (const int cpu : cpus) {
    for (const int sibling : machine.siblings_of(cpu)) all.insert(sibling);
  }
  return {all.begin(), all.end()};
}

}  // namespace

Machine target_machine(const MachineOptions& machine, const ModelOptions& models) {
  if (machine.cpuinfo.empty() && models.force_cpu.empty() && !machine.topology.empty()) {
    throw Error{"--force-topology does not say what CPU the target has", "add --force-cpuinfo or --force-cpu"};
  }
  const auto text_of = [](const std::string& path) { return path.empty() ? std::string{} : read_file(path); };
  const bool described = !machine.cpuinfo.empty() || !models.force_cpu.empty();
  Machine target =
      described
          ? parse_machine({text_of(machine.cpuinfo), machine.cpuinfo, text_of(machine.topology), machine.topology})
          : read_machine("", model_pmu_names());
  if (!machine.cpuinfo.empty() && target.identities.empty() && target.cpus.empty()) {
    throw Error{machine.cpuinfo + " describes no CPU", "make it on the target: cat /proc/cpuinfo > cpuinfo"};
  }
  target.hypervisor = target.hypervisor || machine.hypervisor;
  return target;
}

int run_gen_script(const Options& options, Console& console) {
  RunInfo info{
      .machine = target_machine(options.machine, options.metrics.models),
      .options = options_to_record(options.metrics),
  };
  info.cpus = chosen_cpus(options, info.machine);
  Processor processor = identify_processor(info.machine, options.metrics.models);
  check_selection(options.metrics.selection, processor.models());
  if (!options.counting.core_type.empty()) keep_core_type(processor, options.counting.core_type);
  if (info.machine.pmus_known && info.machine.core_pmus().empty()) {
    const std::string cause = "no hardware counters: the target has no core PMU";
    if (options.metrics.selection.is_explicit()) {
      throw Error{cause, "describe the target with --force-cpuinfo and --force-topology, or --force-cpu",
                  ExitStatus::no_counters};
    }
    console.notice(cause + "; the script collects software counters");
    processor.types.clear();
    info.options.emplace_back("--sw");
  } else {
    notify_about_model(processor, info.machine, console.notifier());
  }
  if (!options.counting.target.command.empty()) console.notice("the command is ignored here: give it to the script");

  const std::vector<Plan> plans = plan_without_probing(processor, info.machine, options);
  const TargetRequest& target = options.counting.target;
  const bool counts_cpus = !options.metrics.models.single_thread || target.whole_system || !target.cpus.empty();
  info.subject = counts_cpus ? Subject::cpus : Subject::tasks;
  if (counts_cpus) info.target = TargetRequest{.cpus = info.cpus}.describe();
  if (options.counting.mode != Mode::all) info.note = describe_mode(options.counting.mode);
  ScriptOptions script{.interval_ms = options.counting.interval_ms, .mode = options.counting.mode};
  script.record = options.script_record;
  if (!info.cpus.empty()) script.perf_options = {"-C", format_number_list(with_siblings(info.cpus, info.machine))};
  if (options.counting.delay_ms > 0)
    script.perf_options.insert(script.perf_options.end(), {"-D", std::to_string(options.counting.delay_ms)});
  for (const Plan& plan : plans) {
    if (options.output.print_groups) console.err.write(describe_plan(plan));
  }
  const std::string text = collection_script(processor, plans, info, script);
  options.output.file.empty() ? console.out.write(text) : FileSink{options.output.file}.write(text);
  return 0;
}

}  // namespace ptool
