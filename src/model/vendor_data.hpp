#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "machine/machine.hpp"
#include "model/model.hpp"

// Reads the vendors' own files at run time.
namespace ptool {

/// One core type, to be looked up in a vendor's files.
struct VendorQuery {
  std::string path;
  CpuIdentity identity;
  std::string core_type;  ///< "core", "atom" or "lowpower"; empty unless the part is hybrid.
};

/// A metric in a vendor's terms, but with its formulas in ptool's language.
struct VendorMetric {
  std::string name;
  std::string file;
  std::string formula;    ///< vendor_name() refers to other metrics.
  double scale = 1;       ///< Makes the formula's value that of the unit, or a fraction if the unit is a percentage.
  std::string threshold;  ///< Names metrics as the vendor does, in braces.
  std::optional<std::string> parent;
  MetricKind kind = MetricKind::info;
  std::string unit;
  std::string about;
  std::vector<std::string> groups;
  std::vector<std::string> sample;
};

struct VendorModel {
  std::string title;
  int general_counters = 0;
  std::vector<Event> events;
  std::vector<VendorMetric> metrics;
};

/// Adds to an unfinished model all the vendor's events, and the metrics that it lacks. The vendor's formula for a node
/// comes before the model's own. Throws Error if the path has nothing for this CPU, or a file is faulty.
void apply_vendor_data(const VendorQuery& query, Model& model);

// One reader for each layout. Each gives nothing if the path is not in its layout.
std::optional<VendorModel> read_intel_perfmon(const VendorQuery& query);
std::optional<VendorModel> read_linux_pmu_events(const VendorQuery& query);
std::optional<VendorModel> read_arm_telemetry(const VendorQuery& query);

// What the readers share.

/// The name by which formulas refer to the vendor's own version of a metric.
std::string vendor_name(std::string_view metric);
Json read_json_file(const std::string& path);
/// Whether the whole of the CPU's id, with or without its stepping, matches a map file's regular expression.
bool id_matches(const std::string& pattern, const CpuIdentity& identity);
[[noreturn]] void throw_not_covered(const VendorQuery& query);
/// An event in the fields that Intel's files and Linux's share. `general_counters` is raised to what it may use.
Event read_coded_event(const Json& row, Vendor vendor, int& general_counters);
/// The text with each word (letters, digits, '_' and '.') replaced by what `replacement` gives for it.
std::string replace_words(std::string_view text, const std::function<std::string(std::string_view)>& replacement);
/// The non-empty items of a list such as "a;b".
std::vector<std::string> items_of(std::string_view list, char separator);

}  // namespace ptool
