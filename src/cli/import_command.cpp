#include "cli/commands.hpp"
#include "cli/reporter.hpp"
#include "measure/import_setup.hpp"
#include "recording/recording.hpp"

namespace ptool {
namespace {

std::optional<std::string> if_given(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional{path};
}

}  // namespace

int run_import(const Options& options, Console& console) {
  if (options.imports.size() > 1) throw Error{"--import takes one file"};
  const std::string& path = options.imports.front();
  Reporter reporter{options, console, console.out};
  const Notify notify = console.notifier();
  const auto source = open_recording({path, if_given(options.machine.cpuinfo), if_given(options.machine.topology),
                                      options.window.from, options.window.to, options.window.subset},
                                     notify);
  const RunInfo& info = source->info();
  const MetricOptions metrics = with_recorded_options(options.metrics, info.options, notify);
  const Processor processor = processor_for_recording(*source, metrics.models, notify);
  check_selection(options.metrics.selection, processor.models());
  with_context(path,
               [&] { check_recording(*source, processor, metrics.selection, metrics.models.single_thread, notify); });

  AnalysisOptions analysis = options.analysis;
  analysis.single_thread = metrics.models.single_thread;
  if (analysis.cpus.empty()) analysis.cpus = info.cpus;
  const DefaultDepth depth = info.planned_by_ptool ? DefaultDepth::as_recorded : DefaultDepth::all_possible;
  Analyzer analyzer{processor, info, analysis, choose_for_import(metrics.selection, depth)};
  reporter.begin(info, processor);
  reporter.run(*source, analyzer, false);
  return 0;
}

}  // namespace ptool
