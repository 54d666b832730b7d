#pragma once

#include <span>
#include <string>
#include <vector>

#include "output/value_text.hpp"

namespace ptool {

/// A value's place in an outline.
struct Branch {
  int index = 0;       ///< Into the scope's values.
  std::string guides;  ///< The lines that join a node to its parent.
  std::string name;    ///< With the names of ancestors that the outline lacks.
};

/// Outlines some of a scope's values, given in order, with `indent` columns for each level.
std::vector<Branch> outline(const ScopeReport& scope, std::span<const int> indices, int indent, const Style& style);

/// The guides and the name, which has its family's colour at level 1.
std::string branch_label(const Branch& branch, const ScopeReport& scope, const Families& families, const Style& style);

/// The visible nodes with their bars, under a line of headings; nothing if there are none.
std::string draw_tree(const ScopeReport& scope, bool verbose, const Style& style, Legend& legend);

}  // namespace ptool
