#include <algorithm>
#include <array>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "profile/read/experiment.hpp"

// Decides which of experiment.xml's metrics to use, and where to take their values from.
namespace ptool {
namespace {

/// The parts of "[RUN.]EVENT[.[RANK,THREAD]][:Sum][ (I)]".
struct MetricName {
  std::string_view run;
  std::string_view event;
  std::optional<ProfileThread> thread;
  bool is_sum = false;
};

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

MetricName parse_name(std::string_view text) {
  MetricName name;
  if (!remove_suffix(text, " (I)")) remove_suffix(text, " (E)");
  name.is_sum = remove_suffix(text, ":Sum");
  if (const std::size_t open = text.rfind(".["); open != std::string_view::npos && text.ends_with(']')) {
    const auto ids = split(text.substr(open + 2, text.size() - open - 3), ',');
    const auto rank = ids.size() == 2 ? parse_int(trim(ids[0])) : std::nullopt;
    const auto thread = ids.size() == 2 ? parse_int(trim(ids[1])) : std::nullopt;
    if (rank && thread) {
      name.thread = numbered_thread(*rank, *thread);
      text = text.substr(0, open);
    }
  }
  if (const std::size_t dot = text.find('.'); dot < text.size() - 1 && parse_int(text.substr(0, dot))) {
    name.run = text.substr(0, dot);
    text.remove_prefix(dot + 1);
  }
  name.event = text;
  return name;
}

/// Mean, StdDev, Min and the like, which hpcprof writes beside a Sum.
bool is_statistic(const ExperimentMetric& metric, const MetricName& name) {
  if (metric.kind == "derived-incr") return !name.is_sum;
  constexpr std::array<std::string_view, 6> statistics{":Mean", ":StdDev", ":CfVar", ":%CfVar", ":Min", ":Max"};
  return std::ranges::any_of(statistics, [&](std::string_view each) { return name.event.ends_with(each); });
}

class ExperimentReader {
 public:
  ExperimentReader(const Database& database, std::string_view xml, const Notify& notify)
      : database_(database),
        notify_(notify),
        path_(database.path_of("experiment.xml")),
        tree_(builder_, root_id, xml.size()),
        experiment_(parse_experiment(xml, path_, tree_)) {}

  Profile read() && {
    with_context(path_, [&] { choose_metrics(); });
    const std::vector<ThreadValues> threads = threads_from_files();
    with_context(path_, [&] {
      for (const ThreadValues& each : threads) tree_.charge(each.own, builder_.thread(each.thread));
      if (threads.empty()) std::ranges::for_each(sources_, [&](const Source& source) { charge(source); });
    });
    Profile profile = std::move(builder_).finish();
    profile.title = experiment_.title;
    profile.format = "HPCToolkit database, experiment.xml";
    return profile;
  }

 private:
  static constexpr std::uint64_t root_id = 1;

  using Event = std::pair<std::string_view, std::string_view>;  ///< Its name and its run.

  /// A Metric element whose values add up.
  struct Source {
    ExperimentMetric* element = nullptr;
    MetricName name;
    std::uint32_t metric = 0;

    [[nodiscard]] Event event() const { return {name.event, name.run}; }
    [[nodiscard]] bool is_inclusive() const { return element->scope == "inclusive"; }
  };

  /// Takes each event once: by thread if it is there by thread, or else as one sum.
  void choose_metrics() {
    std::map<Event, std::vector<Source>> candidates;
    std::vector<Event> order;
    std::vector<Source> unused;
    for (ExperimentMetric& element : experiment_.metrics) {
      const Source source{&element, parse_name(element.name)};
      if (element.kind == "derived" || element.scope == "exclusive" || is_statistic(element, source.name)) {
        unused.push_back(source);
        continue;
      }
      if (!candidates.contains(source.event())) order.push_back(source.event());
      candidates[source.event()].push_back(source);
    }
    std::map<std::string_view, int> runs;
    for (const Event& event : order) ++runs[event.first];
    for (const Event& event : order) {
      std::vector<Source>& all = candidates[event];
      if (std::ranges::any_of(all, [](const Source& each) { return each.name.thread.has_value(); })) {
        std::erase_if(all, [](const Source& each) { return !each.name.thread; });
      } else if (all.size() > 1) {
        notify_(formatted("{} has {} metrics named '{}'; only the first is read", path_, all.size(), event.first));
        all.resize(1);
      }
      // Two runs of a program are two measurements, not parts of one.
      const bool is_repeated = runs[event.first] > 1 && !event.second.empty();
      const std::uint32_t metric =
          builder_.metric(is_repeated ? formatted("{} (run {})", event.first, event.second) : std::string{event.first});
      for (Source& source : all) adopt(source, metric);
    }
    report_unused(unused, runs);
  }

  void adopt(Source& source, std::uint32_t metric) {
    source.metric = metric;
    const double period = source.name.is_sum ? 1 : source.element->period;
    for (ContextValue& each : source.element->values) each = {metric, each.context, each.value * period};
    sources_.push_back(source);
  }

  /// Says nothing of the exclusive twins and the statistics of events that were read, as they add nothing.
  void report_unused(const std::vector<Source>& unused, const std::map<std::string_view, int>& events) const {
    std::set<std::string_view> names;
    for (const Source& each : unused) {
      std::string_view event = each.name.event;
      const bool is_formula = each.element->kind == "derived";
      for (int level = 0; level < 2 && !is_formula && !events.contains(event); ++level) {
        if (is_statistic(*each.element, each.name)) event = event.substr(0, event.rfind(':'));
      }
      if (is_formula || (!events.contains(event) && !each.element->values.empty())) names.insert(each.name.event);
    }
    report_left_out({names.begin(), names.end()}, notify_);
  }

  /// None unless the *.metric-db files account for every value in the XML.
  std::vector<ThreadValues> threads_from_files() {
    if (std::ranges::any_of(sources_, [](const Source& each) { return each.name.thread || !each.is_inclusive(); }))
      return {};
    std::map<Event, std::uint32_t> metrics;
    for (const Source& source : sources_) metrics[source.event()] = source.metric;
    std::map<std::uint32_t, MetricColumn> columns;
    for (const MetricColumn& column : experiment_.inclusive_columns) {
      const MetricName name = parse_name(column.name);
      const auto found = metrics.find({name.event, name.run});
      if (found != metrics.end()) columns.emplace(found->second, column);
    }
    ThreadSums sums;
    std::vector<ThreadValues> threads = read_metric_dbs(database_, columns, tree_, sums);
    if (threads.empty()) return {};
    for (const Source& source : sources_) {
      const auto wrong = sums.compare(source.element->values, six_digit_storage);
      if (!wrong) continue;
      notify_(
          formatted("the metric-db files in {} are incomplete or from another run: they have {} of '{}' in context {}, "
                    "and experiment.xml has {}; its sums are used, so threads are not told apart",
                    database_.folder, wrong->summed, source.name.event, tree_.id_of(wrong->context), wrong->stated));
      return {};
    }
    return threads;
  }

  void charge(const Source& source) {
    const std::uint32_t thread = builder_.thread(source.name.thread.value_or(all_threads()));
    std::vector<ContextValue>& values = source.element->values;
    with_context(source.element->name, [&] {
      tree_.charge(source.is_inclusive() ? tree_.own_values(std::move(values), six_digit_storage) : values, thread);
    });
  }

  const Database& database_;
  const Notify& notify_;
  std::string path_;
  ProfileBuilder builder_;
  ContextTree tree_;
  Experiment experiment_;
  std::vector<Source> sources_;
};

}  // namespace

Profile read_experiment_xml(const Database& database, const Notify& notify) {
  return ExperimentReader{database, database.read("experiment.xml"), notify}.read();
}

}  // namespace ptool
