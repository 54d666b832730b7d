#pragma once

#include <cstdint>
#include <vector>

#include "profile/call_tree.hpp"

namespace ptool {

/// A call tree that is small enough for a page, in preorder.
struct PageTree {
  /// The label of a leaf that stands for all that was folded away under its parent.
  static constexpr std::uint32_t folded_label = ~std::uint32_t{0};

  std::vector<std::uint32_t> depths;
  std::vector<std::uint32_t> labels;
  std::vector<std::vector<double>> exclusive;  ///< By column, then by node.
  std::size_t folded = 0;                      ///< How many nodes are gone.
};

/// Keeps the `most_nodes` that have the highest share of any column. Each keeps its exclusive and inclusive costs.
PageTree fold_tree(const CallTree& tree, std::size_t most_nodes);

}  // namespace ptool
