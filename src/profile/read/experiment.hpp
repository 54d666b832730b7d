#pragma once

#include <string>

#include "profile/read/context_tree.hpp"
#include "profile/read/database.hpp"

// The older kind of HPCToolkit database.
namespace ptool {

/// A Metric element, and the values that the tree has for it.
struct ExperimentMetric {
  std::string name;   ///< Such as "1.CYCLES.[0,3]" or "CYCLES:Sum (I)".
  std::string kind;   ///< "raw", "final", "derived-incr" or "derived".
  std::string scope;  ///< "inclusive", "exclusive" or "nil".
  double period = 1;
  std::vector<ContextValue> values;  ///< Their `metric` is not set.
};

/// A column of the *.metric-db files whose names match `files`.
struct MetricColumn {
  std::string name;
  std::string files;
  std::uint64_t index = 0;
  std::uint64_t count = 0;  ///< Of the columns in each file.
};

/// What experiment.xml says, apart from the tree.
struct Experiment {
  std::string title;
  std::vector<ExperimentMetric> metrics;
  std::vector<MetricColumn> inclusive_columns;
};

/// Also gives `tree` the contexts. Throws Error, which says `path` and the line, or that the build lacks pugixml.
Experiment parse_experiment(std::string_view xml, const std::string& path, ContextTree& tree);

/// One thread's own values.
struct ThreadValues {
  ProfileThread thread;
  std::vector<ContextValue> own;
};

/// Reads the *.metric-db files, and adds their inclusive values to `sums`. `columns` are by the profile's metric.
std::vector<ThreadValues> read_metric_dbs(const Database& database,
                                          const std::map<std::uint32_t, MetricColumn>& columns, ContextTree& tree,
                                          ThreadSums& sums);

}  // namespace ptool
