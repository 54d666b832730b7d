// Arm's telemetry specifications: one JSON file for each core.
#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/vendor_data.hpp"

namespace ptool {
namespace {

constexpr int neoverse_counters = 6;

int number_in(const Json& json) {
  if (json.kind() == Json::Kind::number) return json.integer(0, 0xffff);
  const auto number = parse_unsigned(json.text());
  if (!number) throw Error{formatted("'{}' is not a number", json.text())};
  return static_cast<int>(*number);
}

/// How well a file suits the CPU: the latest revision that is not after the CPU's is best. Nothing if it does not.
std::optional<int> suitability(const Json& product, const CpuIdentity& cpu) {
  constexpr int microsoft = 0x6d;  // whose cores are Arm's, under its own number
  const bool same_maker = number_in(product["implementer"]) == cpu.family || cpu.family == microsoft;
  if (cpu.vendor != Vendor::arm || !same_maker || number_in(product["part_num"]) != cpu.model) return std::nullopt;
  const int revision = 16 * number_in(product["major_revision"]) + number_in(product["minor_revision"]);
  return revision <= cpu.stepping ? revision : -revision;
}

VendorMetric read_metric(const std::string& name, const Json& row, const std::string& file) {
  VendorMetric metric{.name = name,
                      .file = file,
                      .formula = row["formula"].text(),
                      .unit = row["units"].text_or_empty(),
                      .about = row["description"].text_or_empty(),
                      .sample = row["sample_events"].texts()};
  if (metric.unit.starts_with("percent")) {
    metric.scale = 0.01;
    metric.unit = metric.unit.ends_with("slots") ? "% Slots" : "%";
  }
  return metric;
}

void link_metrics(const Json& json, std::vector<VendorMetric>& metrics) {
  const auto each_named = [&](const Json& names, const auto& action) {
    for (const std::string& name : names.texts()) {
      if (const auto found = std::ranges::find(metrics, name, &VendorMetric::name); found != metrics.end())
        action(*found);
    }
  };
  for (const Json::Member& group : json["groups"]["metrics"].members()) {
    each_named(group.second["metrics"], [&](VendorMetric& metric) { metric.groups.push_back(group.first); });
  }
  const Json& tree = json["methodologies"]["topdown_methodology"]["decision_tree"];
  each_named(tree["root_nodes"], [](VendorMetric& metric) { metric.parent = ""; });
  for (const Json& node : tree["metrics"].items()) {
    each_named(node["next_items"], [&](VendorMetric& metric) { metric.parent = node["name"].text(); });
  }
}

VendorModel read_specification(const Json& json, const std::string& file) {
  VendorModel model{.title = json["product_configuration"]["product_name"].text_or_empty(),
                    .general_counters = neoverse_counters};
  for (const Json::Member& event : json["events"].members()) {
    const int code = with_context(event.first, [&] { return number_in(event.second["code"]); });
    model.events.push_back({.name = event.first, .terms = {{"event", static_cast<std::uint64_t>(code)}}});
  }
  for (const Json::Member& metric : json["metrics"].members()) {
    model.metrics.push_back(with_context(metric.first, [&] { return read_metric(metric.first, metric.second, file); }));
  }
  link_metrics(json, model.metrics);
  return model;
}

}  // namespace

std::optional<VendorModel> read_arm_telemetry(const VendorQuery& query) {
  std::vector<std::string> files{query.path};
  for (const std::string& name : list_folder(query.path)) files.push_back(formatted("{}/{}", query.path, name));
  bool has_specifications = false;
  std::optional<VendorModel> model;
  int best = 0;
  for (const std::string& file : files) {
    const auto text = file.ends_with(".json") && !file.ends_with("schema.json") ? try_read_file(file) : std::nullopt;
    if (!text || text->find("\"product_configuration\"") == std::string::npos) continue;
    has_specifications = true;
    with_context(file, [&] {
      const Json json = Json::parse(*text);
      const auto rank = suitability(json["product_configuration"], query.identity);
      if (!rank || (model && *rank <= best)) return;
      best = *rank;
      model = read_specification(json, file);
    });
  }
  if (has_specifications && !model) throw_not_covered(query);
  return model;
}

}  // namespace ptool
