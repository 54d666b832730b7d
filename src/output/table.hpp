#pragma once

#include <optional>
#include <set>
#include <string>

#include "output/value_text.hpp"

namespace ptool {

/// What the windows so far have had, which decides the columns.
struct TableHistory {
  std::set<std::string> measured;  ///< The metrics that have had a value.
  bool is_multiplexed = false;
  bool has_errors = false;
};

/// A row for each window and scope. Its columns only grow, so that the rows of later windows line up.
class Table {
 public:
  /// With `tree_first`, informational metrics are left out rather than displace the tree.
  Table(const Style& style, bool has_time, bool verbose, bool tree_first)
      : style_(style), has_time_(has_time), verbose_(verbose), tree_first_(tree_first) {}

  /// The rows for `scopes`, which are among the report's, under headings if these have changed or scrolled away.
  /// Nothing if a table cannot hold what was asked for.
  std::optional<std::string> draw(const Report& report, Scopes scopes, Legend& legend);

 private:
  void take_in(const Report& report);
  void append_row(std::string& out, const std::string& headings, std::string_view row);

  Style style_;
  bool has_time_;
  bool verbose_;
  bool tree_first_;

  TableHistory history_;
  int time_decimals_ = 0;
  int time_width_ = 0;
  int scope_width_ = 0;
  std::string key_;
  std::string headings_;
  int lines_since_headings_ = 0;
  std::size_t idle_count_ = 0;
};

}  // namespace ptool
