#include "gpu/seconds.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "profile/read/read_profile.hpp"

namespace ptool {
namespace {

/// By node.
std::map<std::uint32_t, double> second_nodes(const Profile& profile) {
  std::map<std::uint32_t, double> seconds;
  for (std::uint32_t node = 1; node < profile.nodes.size(); ++node) {
    if (profile.nodes[node].parent != 0) continue;
    const Frame& frame = profile.frames[profile.nodes[node].frame];
    const std::optional<double> second = frame.kind == FrameKind::task ? parse_double(frame.name) : std::nullopt;
    if (!second) throw Error{"the profile has no times", "give perf.data, or text from 'perf script -F +time'"};
    seconds.emplace(node, *second);
  }
  return seconds;
}

CallTree tree_of(const Profile& profile, std::size_t events) {
  TreeInput input{&profile, std::vector<std::size_t>(events)};
  std::iota(input.metrics.begin(), input.metrics.end(), 0);
  return build_call_tree({&input, 1}, {});
}

/// Hangs all that is under the seconds on the root.
void bypass(Profile& profile, const std::map<std::uint32_t, double>& seconds) {
  for (ProfileNode& node : profile.nodes) {
    if (seconds.contains(node.parent)) node.parent = 0;
  }
  for (Cost& cost : profile.costs) {
    if (seconds.contains(cost.node)) cost.node = 0;
  }
}

}  // namespace

EventUnit unit_of(std::string_view event) {
  const std::string_view bare = event.substr(0, event.find_first_of(":/"));
  const bool is_time = (bare == "cpu-clock" || bare == "task-clock") && !event.ends_with(unweighted_suffix);
  return is_time ? EventUnit{"ms", 1e-6, 2} : EventUnit{std::string{event}};
}

double Seconds::end_of(const TimeSlice& slice) const { return std::min(slice.start + slice_length, length); }

std::vector<ProcessCosts> Seconds::processes(const TimeSlice& slice, std::size_t event) const {
  constexpr std::string_view no_process = "(no command recorded)";
  constexpr std::string_view no_function = "(no function recorded)";
  std::map<std::string_view, std::map<std::string_view, double>> costs;
  std::string_view process = no_process;
  for (std::uint32_t node = slice.node; node < by_slice.nodes[slice.node].end; ++node) {
    const Label& label = by_slice.label_of(node);
    if (by_slice.nodes[node].parent == slice.node) process = label.is_code() ? no_process : label.name;
    const double cost = by_slice.columns[event].exclusive[node];
    if (cost > 0) costs[process][label.is_code() ? label.name : no_function] += cost;
  }
  std::vector<ProcessCosts> all;
  for (const auto& [name, functions] : costs) {
    ProcessCosts& each = all.emplace_back(ProcessCosts{name});
    for (const auto& [function, cost] : functions) {
      each.functions.push_back({function, cost});
      each.cost += cost;
    }
    std::ranges::stable_sort(each.functions, std::greater{}, &NamedCost::cost);
  }
  std::ranges::stable_sort(all, std::greater{}, &ProcessCosts::cost);
  return all;
}

Seconds cut_into_seconds(Profile& profile, std::size_t events, std::size_t most_slices) {
  const std::map<std::uint32_t, double> nodes = second_nodes(profile);
  if (nodes.empty()) throw Error{"the profile has no times"};
  const auto [earliest, latest] = std::ranges::minmax_element(nodes, {}, [](const auto& each) { return each.second; });
  const double first = earliest->second;
  Seconds seconds{.length = latest->second - first + 1};
  if (nodes.size() > most_slices) seconds.slice_length = std::ceil(seconds.length / static_cast<double>(most_slices));
  // A tree merges frames of one name, so each second is named after the start of its slice.
  for (const auto& [node, second] : nodes) {
    const double start = std::floor((second - first) / seconds.slice_length) * seconds.slice_length;
    profile.nodes[node].frame = static_cast<std::uint32_t>(profile.frames.size());
    profile.frames.push_back({FrameKind::task, formatted("{:.0f}", start)});
  }
  seconds.by_slice = tree_of(profile, events);
  const CallTree& tree = seconds.by_slice;
  for (std::uint32_t node = 1; node < tree.nodes.size(); node = tree.nodes[node].end) {
    seconds.slices.push_back({parse_double(tree.label_of(node).name).value_or(0), node});
  }
  std::ranges::sort(seconds.slices, {}, &TimeSlice::start);
  bypass(profile, nodes);
  seconds.whole = tree_of(profile, events);
  return seconds;
}

}  // namespace ptool
