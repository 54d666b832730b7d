// Linux's tools/perf/pmu-events, or one architecture's or one CPU's folder in it.
#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/vendor_data.hpp"

namespace ptool {
namespace {

/// An event or a metric, and the standard one that it may refer to for the fields that it leaves out.
struct Row {
  std::string file;
  const Json* own = nullptr;
  const Json* standard = nullptr;

  [[nodiscard]] std::string operator[](std::string_view field) const {
    return ((*own)[field].is_null() && standard != nullptr ? *standard : *own)[field].text_or_empty();
  }
};

bool is_this_cpu(std::string_view id, const CpuIdentity& cpu) {
  if (cpu.vendor != Vendor::arm) return id_matches(std::string{id}, cpu);
  const std::uint64_t midr = parse_unsigned(id).value_or(0);
  return static_cast<int>(midr >> 24U & 0xffU) == cpu.family && static_cast<int>(midr >> 4U & 0xfffU) == cpu.model;
}

/// The architecture's folder and the CPU's. Both are the path itself if it has no map file.
std::pair<std::string, std::string> find_folders(const VendorQuery& query) {
  const std::string_view architecture = query.identity.vendor == Vendor::arm ? "arm64" : "x86";
  for (const std::string& folder :
       {query.path, formatted("{}/{}", query.path, architecture), formatted("{}/arch/{}", query.path, architecture)}) {
    const auto map = try_read_file(folder + "/mapfile.csv");
    if (!map) continue;
    for (const std::string_view line : split(*map, '\n')) {
      const auto fields = split(line, ',');
      if (fields.size() >= 3 && is_this_cpu(fields[0], query.identity))
        return {folder, formatted("{}/{}", folder, fields[2])};
    }
    throw_not_covered(query);
  }
  return {query.path, query.path};
}

std::map<std::string, Json> read_lists(const std::string& folder) {
  std::map<std::string, Json> lists;
  for (const std::string& name : list_folder(folder)) {
    const std::string file = formatted("{}/{}", folder, name);
    if (Json json = name.ends_with(".json") ? read_json_file(file) : Json{}; json.kind() == Json::Kind::array) {
      lists[file] = std::move(json);
    }
  }
  return lists;
}

/// Rewrites perf's expressions. What has no counterpart becomes an unknown name, which leaves its metric absent.
class Translator {
 public:
  Translator(const std::vector<Row>& rows, const std::vector<Event>& events) {
    for (const Row& row : rows) metrics_.insert(to_lower(row["MetricName"]));
    for (const Event& event : events) events_.insert(to_lower(event.name));
  }

  /// `name_of_metric` gives the text for a reference to a metric.
  [[nodiscard]] std::string translate(std::string_view text, std::string (*name_of_metric)(std::string_view)) const {
    std::string out;
    while (!text.empty()) {
      if (!is_letter(text.front()) && text.front() != '#' && !is_digit(text.front())) {
        out += text.front();
        text.remove_prefix(1);
        continue;
      }
      const std::string word = take_word(text);
      if (text.starts_with('(') && (word == "has_event" || word == "source_count" || word == "strcmp_cpuid_str")) {
        text.remove_prefix(1);
        const std::string argument = to_lower(take_word(text));
        text.remove_prefix(std::min(text.find(')'), text.size() - 1) + 1);
        out += word == "has_event" ? std::to_string(events_.count(argument)) : vendor_name(word);
      } else {
        out += metrics_.contains(to_lower(word)) ? name_of_metric(word) : translate_word(word);
      }
    }
    return out;
  }

 private:
  static std::string take_word(std::string_view& text) {
    std::string word;
    for (; !text.empty(); text.remove_prefix(1)) {
      const char c = text.front();
      const bool is_exponent = (c == '-' || c == '+') && word.ends_with('e') && is_digit(word.front());
      if (c == '\\' && text.size() > 1) {
        text.remove_prefix(1);
      } else if (!is_letter(c) && !is_digit(c) && !is_exponent && std::string_view{"_.:@#"}.find(c) == npos) {
        break;
      }
      word += text.front();
    }
    return word;
  }

  static std::string translate_word(const std::string& word) {
    const std::map<std::string, std::string> known{{"#smt_on", "smt_on"},
                                                   {"#core_wide", "1"},
                                                   {"#num_cpus_online", "cpus"},
                                                   {"#num_packages", "sockets"},
                                                   {"duration_time", "seconds"},
                                                   {"tsc", "(tsc_hz * seconds * cpus)"},
                                                   {"msr@tsc@", "(tsc_hz * seconds * cpus)"},
                                                   {"topdown-fe-bound", "PERF_METRICS.FRONTEND_BOUND"},
                                                   {"topdown-bad-spec", "PERF_METRICS.BAD_SPECULATION"},
                                                   {"topdown-be-bound", "PERF_METRICS.BACKEND_BOUND"},
                                                   {"topdown-retiring", "PERF_METRICS.RETIRING"},
                                                   {"topdown-fetch-lat", "PERF_METRICS.FETCH_LATENCY"},
                                                   {"topdown-br-mispredict", "PERF_METRICS.BRANCH_MISPREDICTS"},
                                                   {"topdown-mem-bound", "PERF_METRICS.MEMORY_BOUND"},
                                                   {"topdown-heavy-ops", "PERF_METRICS.HEAVY_OPERATIONS"}};
    if (const auto found = known.find(to_lower(word)); found != known.end()) return found->second;
    if (parse_double(word)) return word;
    // "cpu@EVENT,cmask=1@k" is perf's "cpu/EVENT,cmask=1/k".
    std::string spelled = word;
    std::ranges::replace(spelled, '@', '/');
    const EventSpelling event = parse_event(spelled);
    const bool on_core = event.pmu.empty() || is_core_pmu_name(event.pmu);
    if (on_core && known.contains(event.name)) return known.at(event.name);
    if (!on_core || event.name.empty() || event.name.find_first_of("#-,=/") != npos) return vendor_name(word);
    std::string name = event.name;
    for (const Term& term : event.terms) append(name, ":{}={}", term.name, term.value);
    if (event.mode != Mode::all) name += event.mode == Mode::user ? ":user" : ":kernel";
    return name;
  }

  std::set<std::string> metrics_;
  std::set<std::string> events_;
};

/// ScaleUnit is a factor and a unit, such as "100%" or "1e3per_1k_instr". A threshold is on the unscaled value.
VendorMetric read_metric(const Row& row, const Translator& translator) {
  const std::string scale_unit = row["ScaleUnit"];
  char* unit = nullptr;
  const double scale = std::strtod(scale_unit.c_str(), &unit);
  VendorMetric metric{.name = row["MetricName"],
                      .file = row.file,
                      .formula = translator.translate(row["MetricExpr"], vendor_name),
                      .unit = unit,
                      .about = row["BriefDescription"],
                      .groups = items_of(row["MetricGroup"], ';')};
  if (metric.unit.starts_with("percent")) metric.unit = "%";
  metric.scale = (scale == 0 ? 1 : scale) / (metric.unit.starts_with('%') ? 100 : 1);
  for (const std::string& group : metric.groups) {
    if (group == "TopdownL1" || group == "PipelineL1") metric.parent = "";
    const bool names_level = group.starts_with("tma_L") && group.size() > 5 && is_digit(group[5]);
    if (group.ends_with("_group") && !names_level) metric.parent = group.substr(0, group.rfind('_'));
  }
  if (!metric.unit.starts_with('%')) metric.parent.reset();
  if (metric.parent) {
    metric.unit = metric.parent->empty() ? "% Slots" : "%";
    metric.threshold = translator.translate(row["MetricThreshold"],
                                            [](std::string_view name) { return formatted("({{{}}} / 100)", name); });
  }
  return metric;
}

}  // namespace

std::optional<VendorModel> read_linux_pmu_events(const VendorQuery& query) {
  const auto [architecture, folder] = find_folders(query);
  const std::map<std::string, Json> lists = read_lists(folder);
  if (lists.empty()) return std::nullopt;
  const std::map<std::string, Json> standard_lists = read_lists(architecture);
  std::map<std::string, const Json*> standard;
  for (const auto& [file, list] : standard_lists) {
    for (const Json& row : list.items()) {
      standard[to_lower(row["EventName"].text_or_empty() + row["MetricName"].text_or_empty())] = &row;
    }
  }
  constexpr int usual_counters = 6;
  VendorModel model{.general_counters = query.identity.vendor == Vendor::intel ? 0 : usual_counters};
  std::vector<Row> metrics;
  const std::string pmu = "cpu_" + (query.core_type.empty() ? "core" : query.core_type);
  for (const auto& list : lists) {
    for (const Json& json : list.second.items()) {
      with_context(list.first, [&] {
        const std::string reference = to_lower(json["ArchStdEvent"].text_or_empty());
        const Row row{list.first, &json,
                      reference.empty() || !standard.contains(reference) ? nullptr : standard[reference]};
        if (!row["Unit"].empty() && row["Unit"] != pmu) return;
        if (!row["MetricExpr"].empty()) metrics.push_back(row);
        if (row["EventName"].empty()) return;
        model.events.push_back(with_context(row["EventName"], [&] {
          return read_coded_event(json["EventName"].is_null() ? *row.standard : json, query.identity.vendor,
                                  model.general_counters);
        }));
      });
    }
  }
  const Translator translator{metrics, model.events};
  for (const Row& row : metrics)
    model.metrics.push_back(with_context(row.file, [&] { return read_metric(row, translator); }));
  return model;
}

}  // namespace ptool
