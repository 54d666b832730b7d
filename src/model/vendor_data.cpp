#include "model/vendor_data.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/formula.hpp"

namespace ptool {
namespace {

VendorModel read_any_layout(const VendorQuery& query) {
  if (!file_exists(query.path)) throw system_failure(formatted("cannot read {}", query.path), ENOENT);
  for (const auto reader : {read_intel_perfmon, read_arm_telemetry, read_linux_pmu_events}) {
    if (auto model = reader(query)) return std::move(*model);
  }
  throw Error{formatted("{} holds no vendor's event files", query.path),
              "give a checkout of intel/perfmon, Linux's tools/perf/pmu-events, or Arm's telemetry JSON"};
}

class Merger {
 public:
  explicit Merger(Model& model) : model_(model) {
    for (const ModelMetric& metric : model.metrics) {
      // A metric that the model computes keeps its aliases; the catalogues' others may have them too.
      for (const std::string& spelling : spellings_of(metric)) {
        if (!metric.formula.text.empty()) names_[to_lower(spelling)] = metric.name;
        names_.try_emplace(to_lower(spelling), metric.name);
      }
    }
  }

  void add(const VendorMetric& theirs) {
    with_context(formatted("{}: {}", theirs.file, theirs.name), [&] { parse_formula(theirs.formula); });
    model_.definitions[vendor_name(theirs.name)] = {theirs.formula, theirs.file};
    const std::string own_version = formatted("{} * {}", theirs.scale, vendor_name(theirs.name));
    ModelMetric& metric = model_.edit_metric(name_for(theirs.name));
    if (!metric.formula.text.empty()) {
      const bool same_node = theirs.parent && metric.parent_name && metric.is_percent();
      if (same_node) metric.formula.text = formatted("either({}, {})", own_version, metric.formula.text);
      if (same_node && !theirs.threshold.empty()) metric.threshold = with_our_names(theirs.threshold);
      return;
    }
    metric.formula = {own_version, theirs.file};
    metric.kind = theirs.kind;
    metric.parent_name = theirs.parent ? std::optional{name_for(*theirs.parent)} : std::nullopt;
    if (!metric.is_percent() || !theirs.unit.starts_with('%')) metric.unit = theirs.unit;
    if (!theirs.threshold.empty()) metric.threshold = with_our_names(theirs.threshold);
    if (metric.threshold.empty() && theirs.parent) metric.threshold = theirs.parent->empty() ? "15" : "10";
    if (metric.about.empty()) metric.about = theirs.about.substr(0, theirs.about.find(". "));
    if (metric.area.empty() && !theirs.parent) metric.area = "Info";
    metric.groups = theirs.groups;
    // Those groups are ptool's own, and options select them.
    std::erase_if(metric.groups, [](const std::string& group) { return group == "Default" || group == "Power"; });
    metric.sample = theirs.sample;
  }

 private:
  [[nodiscard]] std::string name_for(const std::string& theirs) const {
    const auto found = names_.find(to_lower(theirs));
    if (found != names_.end() && !theirs.empty()) return found->second;
    return theirs.starts_with("tma_") ? theirs.substr(4) : theirs;
  }

  [[nodiscard]] std::string with_our_names(std::string_view threshold) const {
    std::string out;
    for (const std::string_view part : split(threshold, '{')) {
      const std::size_t close = part.find('}');
      if (close != std::string_view::npos) out += name_for(std::string{part.substr(0, close)});
      out += part.substr(close + 1);
    }
    return out;
  }

  Model& model_;
  std::map<std::string, std::string> names_;  ///< Ours, by lower-case spelling.
};

}  // namespace

void apply_vendor_data(const VendorQuery& query, Model& model) {
  VendorModel vendor = read_any_layout(query);
  if (!vendor.title.empty()) model.title = vendor.title;
  model.general_counters = std::max(model.general_counters, vendor.general_counters);
  for (Event& event : vendor.events) model.events.try_emplace(std::string{event.name}, std::move(event));
  Merger merger{model};
  for (const VendorMetric& metric : vendor.metrics) merger.add(metric);
}

}  // namespace ptool
