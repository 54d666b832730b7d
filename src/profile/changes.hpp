#pragma once

#include <vector>

#include "profile/profile_view.hpp"

namespace ptool {

/// One label's cost in the old profile and in the new.
struct CostChange {
  enum class Presence { both, only_old, only_new };

  std::uint32_t label = 0;
  double old_exclusive = 0;
  double new_exclusive = 0;
  double old_inclusive = 0;
  double new_inclusive = 0;

  [[nodiscard]] double difference() const { return new_exclusive - old_exclusive; }
  [[nodiscard]] Presence presence() const {
    if (old_inclusive == 0) return Presence::only_new;
    return new_inclusive == 0 ? Presence::only_old : Presence::both;
  }
};

/// For a view with a baseline. The largest change of exclusive cost, up or down, comes first.
std::vector<CostChange> find_changes(const ProfileView& view);

}  // namespace ptool
