#include "profile/write/page_tree.hpp"

#include <algorithm>
#include <numeric>

namespace ptool {
namespace {

/// A parent's share is at least its child's, and it wins a tie, so what is kept is a tree.
std::vector<bool> largest_nodes(const CallTree& tree, std::size_t most_nodes) {
  const std::size_t count = tree.nodes.size();
  std::vector<bool> kept(count, count <= most_nodes);
  if (count <= most_nodes) return kept;
  std::vector<double> shares(count);
  for (const TreeColumn& column : tree.columns) {
    for (std::size_t i = 0; i < count && column.total() > 0; ++i) {
      shares[i] = std::max(shares[i], column.inclusive[i] / column.total());
    }
  }
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(most_nodes), {}, [&](std::uint32_t node) {
    return std::pair{-shares[node], node};
  });
  for (std::size_t i = 0; i < most_nodes; ++i) kept[order[i]] = true;
  return kept;
}

}  // namespace

PageTree fold_tree(const CallTree& tree, std::size_t most_nodes) {
  const std::vector<bool> kept = largest_nodes(tree, most_nodes);
  const std::size_t columns = tree.columns.size();
  PageTree page{.exclusive = std::vector<std::vector<double>>(columns)};
  const auto add_node = [&](std::uint32_t depth, std::uint32_t label) {
    page.depths.push_back(depth);
    page.labels.push_back(label);
    for (std::vector<double>& column : page.exclusive) column.push_back(0);
  };
  for (std::uint32_t i = 0; i < tree.nodes.size(); ++i) {
    if (!kept[i]) continue;
    const TreeNode& node = tree.nodes[i];
    add_node(node.depth, node.label);
    for (std::size_t c = 0; c < columns; ++c) page.exclusive[c].back() = tree.columns[c].exclusive[i];
    for (std::uint32_t child = i + 1; child < node.end; child = tree.nodes[child].end) {
      if (kept[child]) continue;
      if (page.labels.back() != PageTree::folded_label) add_node(node.depth + 1, PageTree::folded_label);
      for (std::size_t c = 0; c < columns; ++c) page.exclusive[c].back() += tree.columns[c].inclusive[child];
      page.folded += tree.nodes[child].end - child;
    }
  }
  return page;
}

}  // namespace ptool
