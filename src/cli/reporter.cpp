#include "cli/reporter.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "measure/pipeline.hpp"
#include "output/csv_output.hpp"
#include "output/filter.hpp"
#include "output/jsonl_output.hpp"
#include "output/prometheus_output.hpp"
#include "output/text_output.hpp"
#include "output/trace_output.hpp"

namespace ptool {
namespace {

std::unique_ptr<Output> make_results_output(const OutputOptions& output, FileSink& sink, const OutputContext& context) {
  if (output.jsonl) return make_jsonl_output(sink, context);
  if (output.trace) return make_trace_output(sink, context);
  if (output.csv_separator) return make_csv_output(sink, context, *output.csv_separator);
  return make_text_output(sink, context, detect_terminal(sink.fd()));
}

}  // namespace

Reporter::Reporter(const Options& options, Console& console, FileSink& stream)
    : options_(options), console_(console), results_(&stream) {
  const OutputOptions& output = options.output;
  if (!output.file.empty()) results_ = &open_file(output.file);
  if (!output.perf_output.empty()) recording_file_ = &open_file(output.perf_output);
  if (!output.prometheus.empty()) {
    require_unused(output.prometheus);
    prometheus_file_.emplace(output.prometheus);
  }
}

void Reporter::require_unused(const std::string& path) const {
  std::vector<std::string> taken = options_.imports;
  taken.insert(taken.end(), {options_.machine.cpuinfo, options_.machine.topology});
  std::ranges::copy(options_.metrics.models.model_files, std::back_inserter(taken));
  for (const auto& file : files_) taken.push_back(file.first);
  if (std::ranges::any_of(taken, [&](const std::string& other) { return is_same_file(path, other); })) {
    throw Error{formatted("cannot write {}: this run also reads or writes it", path), "choose another name"};
  }
}

FileSink& Reporter::open_file(const std::string& path) {
  if (path == "-") return console_.out;
  require_unused(path);
  return *files_.emplace_back(path, std::make_unique<FileSink>(path)).second;
}

void Reporter::begin(const RunInfo& info, const Processor& processor) {
  begin({.cpu = cpu_title(info.machine, processor),
         .target = info.target,
         .note = info.note,
         .has_intervals = info.has_intervals && !info.repeated,
         .has_scopes = processor.hybrid(),
         .metrics_unasked =
             !options_.imports.empty() && !info.planned_by_ptool && !options_.metrics.selection.is_explicit()});
}

void Reporter::begin(OutputContext context) {
  const OutputOptions& output = options_.output;
  const auto is_part = [](ScopeKind kind) { return kind != ScopeKind::global; };
  context.has_scopes = context.has_scopes || std::ranges::any_of(options_.analysis.scopes, is_part);
  context.show_summary = output.summary;
  context.verbose = output.verbose;
  context.describe = output.describe;
  context.describe_all = output.long_descriptions;
  outputs_.push_back(make_results_output(output, *results_, context));
  if (output.only_bottleneck) outputs_.back() = only_bottleneck(std::move(outputs_.back()));
  if (prometheus_file_) outputs_.push_back(make_prometheus_output(*prometheus_file_, context));
}

const Report& Reporter::run(Source& source, Analyzer& analyzer, bool live) {
  const auto record = [&](const Layout& layout, const Counts& counts) {
    // Not before there are counts: an earlier recording is not lost to a command that cannot start.
    if (recording_file_ != nullptr && !recorder_) recorder_.emplace(*recording_file_, source.info());
    if (recorder_) recorder_->write(layout, counts);
  };
  const auto show = [&](const Report& report) {
    if (source.info().repeated) return true;
    for (const auto& output : outputs_) output->interval(report);
    if (after_interval) after_interval(report);
    return live || !results_->closed();
  };
  total_ = run_pipeline(source, analyzer, {record, show});
  const Report& summary = analyzer.summary(source.layout(), total_);
  if (!live) require_a_value(summary);
  write_summary(summary);
  notify_about_quality(summary, live, console_.notifier());
  return summary;
}

void Reporter::write_summary(const Report& summary) {
  for (const auto& output : outputs_) output->summary(summary);
}

std::string cpu_title(const Machine& machine, const Processor& processor) {
  const std::string name =
      machine.identities.empty() && !processor.title.empty() ? processor.title : machine.cpu_name();
  return processor.name.empty() ? name : formatted("{} [{}]", name, processor.name);
}

}  // namespace ptool
