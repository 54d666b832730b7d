#include "analysis/sums.hpp"

#include <algorithm>

namespace ptool {
namespace {

void apply_scale(double scale, Sum& sum) {
  sum.value *= scale;
  for (double& part : sum.error) part *= scale;
}

}  // namespace

void Adder::weigh(const PlaceSet& places, WeightedPlaces& weighted) const {
  // A task that slept has no time, but its zeros are true.
  constexpr double least_weight = 1e-12;
  weighted.places.clear();
  weighted.weights.clear();
  weighted.total_weight = 0;
  for (const std::size_t place : places) {
    const bool always_runs = layout_.places[place].kind == PlaceKind::cpu && layout_.places[place].cgroup.empty();
    double weight = 0;
    for (const Input& input : binding_.inputs) {
      const Cell cell = input.on_package ? Cell{} : counts_.at(input.measurements.front(), place);
      if (cell.counted()) weight = always_runs ? 1 : std::max<double>(cell.seconds / cell.share, least_weight);
      if (cell.share == 0 && always_runs && !other_core_types_) weight = 1;
      if (weight > 0) break;
    }
    if (weight == 0) continue;
    weighted.places.push_back(place);
    weighted.weights.push_back(weight);
    weighted.total_weight += weight;
  }
}

void Adder::keep_complete(std::span<const int> inputs, WeightedPlaces& weighted) const {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < weighted.places.size(); ++i) {
    const auto is_there = [&](int index) {
      const Input& input = binding_.inputs[index];
      return input.on_package || counts_.at(input.measurements.front(), weighted.places[i]).counted();
    };
    if (!std::ranges::all_of(inputs, is_there)) continue;
    weighted.places[kept] = weighted.places[i];
    weighted.weights[kept++] = weighted.weights[i];
  }
  weighted.places.resize(kept);
  weighted.weights.resize(kept);
}

inline void Adder::add_cell(std::size_t measurement, std::size_t place, double weight, Sum& sum) const {
  const Cell cell = counts_.at(measurement, place);
  if (!cell.counted()) return;
  sum.value += cell.value;
  sum.seconds += cell.seconds;
  sum.coverage += weight * cell.share;
  ++sum.places;
  if (cell.share >= 1) return;
  sum.multiplexed = true;
  const std::vector<ErrorParts>& errors = counts_.columns[measurement].errors;
  if (errors.empty() || (place < errors.size() && errors[place] == unknown_error)) {
    sum.error_known = false;
  } else if (place < errors.size()) {
    for (std::size_t k = 0; k < error_part_count; ++k) sum.error[k] += errors[place][k] * error_part_unit * cell.value;
  }
}

Sum Adder::sum(const Input& input, const WeightedPlaces& weighted) const {
  Sum sum;
  for (std::size_t i = 0; i < weighted.places.size(); ++i) {
    add_cell(input.measurements.front(), weighted.places[i], weighted.weights[i], sum);
  }
  if (sum.places > 0) sum.coverage /= weighted.total_weight;
  if (input.scale != 1) apply_scale(input.scale, sum);
  return sum;
}

Sum Adder::sum_packages(const Input& input, const PlaceSet& places) const {
  Sum sum;
  for (const std::size_t place : places) {
    const std::size_t counted_before = sum.places;
    bool lacks_one = false;
    for (const std::size_t measurement : input.measurements) {
      lacks_one = lacks_one || counts_.at(measurement, place).share == 0;
      add_cell(measurement, place, 1, sum);
    }
    // A total that lacks one memory controller would be too low.
    if (lacks_one && sum.places > counted_before) return {};
  }
  if (sum.places > 0) sum.coverage /= static_cast<double>(sum.places);
  apply_scale(input.scale, sum);
  return sum;
}

}  // namespace ptool
