#pragma once

#include <string>
#include <vector>

namespace ptool {

enum class MetricKind {
  node,        ///< Part of the tree.
  basic,       ///< CPI, IPC, Cycles, Instructions and Elapsed, which come with every result.
  bottleneck,  ///< The Bottleneck_* view.
  info,        ///< Everything else.
};

/// What a metric is, apart from how it is computed.
struct Metric {
  std::string name;
  std::string path;  ///< A node's dotted path from level 1; otherwise the name.
  MetricKind kind = MetricKind::info;
  int level = 0;       ///< 1 for the top of the tree; 0 for what is not a node.
  std::string unit;    ///< Starts with '%' for percentages, such as "% Slots".
  std::string area;    ///< Such as "BE/Mem" or "Info.Memory".
  std::string about;   ///< What it means, in one sentence.
  std::string advice;  ///< What to try when it is high; may be empty.
  std::vector<std::string> groups;
  std::vector<std::string> sample;  ///< The events that locate it in the code.
  std::vector<std::string> aliases;

  [[nodiscard]] bool is_percent() const { return unit.starts_with('%'); }
};

}  // namespace ptool
