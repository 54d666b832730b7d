#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "model/model.hpp"

namespace ptool {

/// Which metrics the user asked for, in toplev's terms.
struct Selection {
  std::optional<int> level;
  bool info = false;                ///< -m
  bool bottlenecks = false;         ///< -B
  bool node_metrics = false;        ///< -N
  bool everything = false;          ///< --all
  std::vector<std::string> nodes;   ///< The items of --nodes.
  std::vector<std::string> groups;  ///< The items of --metric-group.
  std::vector<std::string> areas;
  /// Groups that options such as --sw add. Unlike `groups`, a model need not have them.
  std::vector<std::string> extra_groups;
  /// Metrics to add whatever else is chosen, such as those of --fail-if.
  std::vector<std::string> needed;

  /// Whether it asks for anything that a core's model computes.
  [[nodiscard]] bool is_explicit() const {
    return level || info || bottlenecks || node_metrics || everything || !nodes.empty() || !groups.empty() ||
           !areas.empty();
  }
};

/// Indexes into Model::metrics, in order. `level` stands in for Selection::level, which may be unset.
std::vector<int> select_metrics(const Model& model, const Selection& selection, int level);

/// The metrics that were named, not reached through a level or a set.
std::vector<int> named_metrics(const Model& model, const Selection& selection);

/// Throws Error, with a suggestion, for a name, group or area that none of the models has.
void check_selection(const Selection& selection, std::span<const Model* const> models);

/// The error for a metric that none of the models has.
Error unknown_metric(std::string_view name, std::span<const Model* const> models);

/// Whether two metrics share a group that says what they are about.
bool are_related(const Metric& a, const Metric& b);

}  // namespace ptool
