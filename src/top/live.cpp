#include "top/live.hpp"

#include "analysis/analyzer.hpp"
#include "base/format.hpp"
#include "top/session.hpp"

namespace ptool::top {
namespace {

/// Gives each plan a run of its own, so that its first interval is a whole one and no layout grows without end.
class Watcher {
 public:
  Watcher(Kernel& kernel, LiveSetup& setup, const WatchOptions& options, Scene& scene, Choices& choices)
      : kernel_(kernel),
        setup_(setup),
        options_(options),
        scene_(scene),
        choices_(choices),
        session_(
            scene, choices, [this](const Request& /*request*/) { return follow_choices(); }, task_check()) {}

  bool run() {
    while (!is_over()) {
      session_.show();
      Layout layout;
      if (const auto source = open_counters(layout)) show_intervals(*source);
    }
    return tasks_remain_;
  }

 private:
  [[nodiscard]] bool is_over() const { return session_.over() || !tasks_remain_; }

  std::function<bool()> task_check() {
    if (!setup_.targets().request().names_tasks()) return {};
    return [this] { return tasks_remain_ = setup_.targets().tasks_remain(); };
  }

  /// True if other nodes are to be measured.
  bool follow_choices() {
    if (!choices_.paused) scene_.reports = recent_;
    replans_ = replans_ || needed_nodes(scene_, choices_) != setup_.selection().needed;
    return replans_;
  }

  /// If the kernel refuses, as for lack of descriptors, it goes back to the nodes that were open before, and gives
  /// null.
  std::unique_ptr<Source> open_counters(Layout& layout) {
    replans_ = false;
    try {
      Selection selection = setup_.selection();
      selection.needed = needed_nodes(scene_, choices_);
      if (selection.needed != setup_.selection().needed) setup_.select(selection);
      auto source = std::make_unique<LiveSource>(kernel_, session_.clock(), setup_.info(), layout,
                                                 setup_.live_options({.interval = options_.interval}, nullptr),
                                                 setup_.schedules(setup_.plans(), layout),
                                                 [this](const std::string& text) { scene_.notice(text); });
      countable_ = choices_.open;
      return source;
    } catch (const Error& error) {
      if (choices_.open == countable_) throw;
      choices_.open = countable_;
      scene_.notice(formatted("cannot measure more nodes: {}{}{}", error.what(), error.remedy().empty() ? "" : "; ",
                              error.remedy()));
      return nullptr;
    }
  }

  void show_intervals(Source& source) {
    std::optional<Analyzer> analyzer;
    while (const Counts* counts = source.next()) {
      if (replans_ || is_over()) return;  // the interval was cut short
      if (!analyzer) {
        scene_.kinds = kinds_in(source.info(), source.layout());
        AnalysisOptions analysis{
            .scopes = scene_.kinds, .cpus = source.info().cpus, .single_thread = options_.single_thread};
        analysis.scopes.push_back(ScopeKind::global);
        analyzer.emplace(setup_.processor(), source.info(), analysis, setup_.chooser());
      }
      recent_.push_back(keep(analyzer->interval(source.layout(), *counts)));
      if (recent_.size() > longest_history) recent_.pop_front();
      if (!choices_.paused) scene_.reports = recent_;
      session_.show();
    }
  }

  Kernel& kernel_;
  LiveSetup& setup_;
  WatchOptions options_;
  Scene& scene_;
  Choices& choices_;
  Reports recent_;  ///< Unlike the scene's, these go on during a pause.
  decltype(Choices::open) countable_;
  bool replans_ = false;
  bool tasks_remain_ = true;
  Session session_;
};

}  // namespace

bool watch(Kernel& kernel, LiveSetup& setup, const WatchOptions& options, Scene& scene, Choices& choices) {
  return Watcher{kernel, setup, options, scene, choices}.run();
}

}  // namespace ptool::top
