#include <algorithm>
#include <ctime>

#include "cli/commands.hpp"
#include "cli/reporter.hpp"
#include "machine/read_machine.hpp"
#include "measure/live_run.hpp"

namespace ptool {
namespace {

std::string now_in_iso_8601() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

Machine this_machine(const MetricOptions& options) {
  Selection beyond_the_tree = options.selection;
  beyond_the_tree.level.reset();
  return read_machine("", model_pmu_names(beyond_the_tree.is_explicit() || !options.models.model_files.empty()));
}

}  // namespace

LiveRequest live_request(const Options& options) {
  const CountingOptions& counting = options.counting;
  const Selection& selection = options.metrics.selection;
  return {.target = counting.target,
          .models = options.metrics.models,
          .selection = selection,
          .mode = counting.mode,
          .side = counting.side,
          .core_type = counting.core_type,
          .reserved_counters = counting.reserved_counters,
          .no_uncore = counting.no_uncore,
          .needs_hardware = selection.is_explicit() || !options.metrics.models.model_files.empty() ||
                            std::ranges::count(selection.extra_groups, "Frequency") > 0,
          .splits_cpus =
              std::ranges::any_of(options.analysis.scopes, [](ScopeKind kind) { return kind != ScopeKind::global; })};
}

int run_live(const Options& options, Console& console) {
  const TargetRequest& target = options.counting.target;
  if (!options.machine.cpuinfo.empty() || !options.machine.topology.empty()) {
    throw Error{"--force-cpuinfo and --force-topology describe another machine",
                "use them with --gen-script or --import; to measure here with another model, use --force-cpu"};
  }
  const Inheritance inheritance = Inheritance::current();
  Reporter reporter{options, console, target.command.empty() ? console.out : console.err};
  const auto kernel = make_linux_kernel();
  LiveSetup setup{*kernel, "", this_machine(options.metrics), live_request(options), console.notifier()};
  RunInfo& info = setup.info();
  MetricOptions recorded = options.metrics;
  if (!setup.has_hardware()) recorded.selection.extra_groups.emplace_back("Software");
  info.options = options_to_record(recorded);
  info.has_intervals = options.counting.interval_ms > 0;
  info.separate_runs = options.counting.no_multiplex;
  info.started = now_in_iso_8601();
  if (options.output.print_groups) {
    for (const Plan& plan : setup.plans()) console.err.write(describe_plan(plan));
  }
  reporter.begin(info, setup.processor());

  Layout layout;
  const RunContext context{.kernel = *kernel,
                           .setup = setup,
                           .layout = layout,
                           .timing = {.interval = std::chrono::milliseconds{options.counting.interval_ms}},
                           .ends = {.outputs = {reporter.results_fd()}},
                           .inheritance = inheritance,
                           .notify = console.notifier()};
  const std::unique_ptr<CommandSource> source =
      info.separate_runs ? run_for_each_group(context)
                         : std::make_unique<LiveRun>(context, setup.schedules(setup.plans(), layout));
  AnalysisOptions analysis = options.analysis;
  analysis.single_thread = options.metrics.models.single_thread;
  Analyzer analyzer{setup.processor(), info, analysis, setup.chooser()};
  if (target.command.empty() && !info.has_intervals && !target.names_tasks()) console.notice("measuring until Ctrl-C");
  reporter.run(*source, analyzer, true);
  return source->status();
}

}  // namespace ptool
