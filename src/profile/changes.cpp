#include "profile/changes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "profile/hot_spots.hpp"

namespace ptool {

std::vector<CostChange> find_changes(const ProfileView& view) {
  const std::size_t old = view.baseline->column;
  std::vector<CostChange> changes;
  for (const HotSpot& spot : find_hot_spots(view.tree, view.metric)) {
    if (spot.inclusive[old] == 0 && spot.inclusive[view.metric] == 0) continue;
    changes.push_back({spot.label, spot.exclusive[old], spot.exclusive[view.metric], spot.inclusive[old],
                       spot.inclusive[view.metric]});
  }
  std::ranges::stable_sort(changes, std::greater{}, [](const CostChange& each) { return std::abs(each.difference()); });
  return changes;
}

}  // namespace ptool
