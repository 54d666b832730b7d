#include "profile/line_costs.hpp"

#include <algorithm>

namespace ptool {
namespace {

constexpr std::uint32_t no_position = ~std::uint32_t{0};

/// The distinct lines of a profile.
struct Lines {
  std::vector<SourcePosition> positions;
  std::vector<std::uint32_t> of_node;  ///< `no_position` for a node that is no line.
};

Lines find_lines(const Profile& profile) {
  Lines lines;
  std::map<SourcePosition, std::uint32_t> known;
  std::vector<std::uint32_t> of_frame(profile.frames.size(), no_position);
  for (std::size_t i = 0; i < profile.frames.size(); ++i) {
    const Frame& frame = profile.frames[i];
    if (frame.kind != FrameKind::line || frame.file.empty()) continue;
    const auto [entry, is_new] = known.try_emplace({frame.file, std::max(frame.line, 0)}, known.size());
    if (is_new) lines.positions.push_back(entry->first);
    of_frame[i] = entry->second;
  }
  for (const ProfileNode& node : profile.nodes) lines.of_node.push_back(of_frame[node.frame]);
  return lines;
}

/// The nodes of lines that have no ancestor at the same line.
std::vector<std::uint32_t> outermost_nodes(const Profile& profile, const Lines& lines) {
  const std::size_t count = profile.nodes.size();
  std::vector<std::uint32_t> sizes(count, 1);
  for (std::size_t i = count - 1; i > 0; --i) sizes[profile.nodes[i].parent] += sizes[i];
  std::vector<std::uint32_t> preorder(count);
  std::vector<std::uint32_t> next_free(count, 1);
  for (std::uint32_t i = 1; i < count; ++i) {
    std::uint32_t& position = next_free[profile.nodes[i].parent];
    preorder[position] = i;
    next_free[i] = position + 1;
    position += sizes[i];
  }
  std::vector<std::uint32_t> outermost;
  std::vector<std::uint32_t> counted_until(lines.positions.size());
  for (std::uint32_t position = 0; position < count; ++position) {
    const std::uint32_t node = preorder[position];
    const std::uint32_t line = lines.of_node[node];
    if (line == no_position || position < counted_until[line]) continue;
    counted_until[line] = position + sizes[node];
    outermost.push_back(node);
  }
  return outermost;
}

std::map<std::string_view, SourcePosition> costliest_lines(const Profile& profile, const Lines& lines,
                                                           const std::vector<double>& inclusive) {
  std::map<std::string_view, SourcePosition> found;
  std::vector<std::uint32_t> function_of(profile.nodes.size(), no_position);
  std::vector<double> highest(profile.frames.size());
  for (std::size_t i = 1; i < profile.nodes.size(); ++i) {
    const ProfileNode& node = profile.nodes[i];
    const std::uint32_t function = function_of[i] =
        profile.frames[node.frame].kind < FrameKind::loop ? node.frame : function_of[node.parent];
    if (function == no_position || lines.of_node[i] == no_position || inclusive[i] <= highest[function]) continue;
    highest[function] = inclusive[i];
    found[profile.frames[function].name] = lines.positions[lines.of_node[i]];
  }
  return found;
}

}  // namespace

LineCosts find_line_costs(const ProfileView& view) {
  const Profile& profile = *view.profile;
  const Lines lines = find_lines(profile);
  if (lines.positions.empty()) return {};
  const std::vector<std::uint32_t> outermost = outermost_nodes(profile, lines);
  std::vector<std::vector<const Cost*>> by_metric(profile.metrics.size());
  for (const Cost& cost : profile.costs) {
    if (view.threads[cost.thread]) by_metric[cost.metric].push_back(&cost);
  }
  LineCosts result;
  for (std::uint32_t metric = 0; metric < by_metric.size(); ++metric) {
    std::vector<LineCost> sums(lines.positions.size());
    std::vector<double> inclusive(profile.nodes.size());
    for (const Cost* cost : by_metric[metric]) {
      inclusive[cost->node] += cost->value;
      if (const std::uint32_t line = lines.of_node[cost->node]; line != no_position)
        sums[line].exclusive += cost->value;
    }
    for (std::size_t i = inclusive.size() - 1; i > 0; --i) inclusive[profile.nodes[i].parent] += inclusive[i];
    for (const std::uint32_t node : outermost) sums[lines.of_node[node]].inclusive += inclusive[node];
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const auto& [file, line] = lines.positions[i];
      if (sums[i].inclusive > 0) result.files[file].push_back({line, metric, sums[i].exclusive, sums[i].inclusive});
    }
    if (metric == view.metric) result.costliest_lines = costliest_lines(profile, lines, inclusive);
  }
  return result;
}

}  // namespace ptool
