#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/diff_output.hpp"
#include "output/layout.hpp"
#include "output/numbers.hpp"
#include "output/value_text.hpp"

namespace ptool {
namespace {

struct Row {
  int depth = 0;
  std::vector<std::string> cells;
};
/// The first row holds the headings.
using Rows = std::vector<Row>;

std::string with_sign(double value, const std::string& magnitude) {
  if (std::isnan(value)) return "";
  const bool shows_as_zero = magnitude.find_first_of("123456789") == std::string::npos;
  return shows_as_zero ? magnitude : (value > 0 ? "+" : "-") + magnitude;
}

std::string signed_fixed(double value, int decimals) { return with_sign(value, fixed(std::abs(value), decimals)); }
std::string signed_count(double value) { return with_sign(value, readable(std::abs(value))); }
std::string signed_percent(double value) { return std::isnan(value) ? "" : signed_fixed(value, 1) + '%'; }

std::string marked(const std::string& text, const Change& change) {
  if (text.empty() || change.significance == Significance::unknown) return text;
  return text + (change.significance == Significance::significant ? " *" : " =");
}

bool is_notable(const MetricChange& row) {
  constexpr double notable_points = 1;
  const auto stands_out = [](const Value& value) {
    return value.present() && (value.over_threshold || value.requested);
  };
  return row.metric->level == 1 || stands_out(row.before) || stands_out(row.after) ||
         std::abs(row.value.difference()) >= notable_points;
}

Rows tree_rows(const ScopeChange& scope, bool verbose, Legend& legend) {
  const std::vector<const MetricChange*> trail = trace_cycles(scope);
  Rows rows{{0, {"Node", "Old", "New", "Points", "Old CPI", "New CPI", "CPI change"}}};
  for (const MetricChange& row : scope.metrics) {
    if (row.metric->kind != MetricKind::node) continue;
    const std::string branch = row.metric->path + '.';
    const auto needs_it = [&](const MetricChange& other) {
      return (&other == &row || other.metric->path.starts_with(branch)) &&
             (is_notable(other) || std::ranges::count(trail, &other) > 0);
    };
    if (!verbose && std::ranges::none_of(scope.metrics, needs_it)) continue;
    rows.push_back({row.metric->level - 1,
                    {printable(row.metric->name), legend.quantity(row.before), legend.quantity(row.after),
                     marked(signed_fixed(row.value.difference(), 1), row.value), fixed(row.cpi.before, 3),
                     fixed(row.cpi.after, 3), marked(signed_fixed(row.cpi.difference(), 3), row.cpi)}});
  }
  return rows;
}

Rows metric_rows(const ScopeChange& scope, bool basic, Legend& legend) {
  Rows rows{{0, {basic ? "Per run" : "Metric", "Old", "New", "Change", "Relative"}}};
  for (const MetricChange& row : scope.metrics) {
    if (row.metric->kind == MetricKind::node || (row.metric->kind == MetricKind::basic) != basic) continue;
    const std::string& unit = row.metric->unit;
    rows.push_back({0,
                    {printable(unit.empty() ? row.metric->name : formatted("{} ({})", row.metric->name, unit)),
                     legend.number(row.before), legend.number(row.after),
                     marked(signed_count(row.value.difference()), row.value), signed_percent(row.value.percent())}});
  }
  return rows;
}

std::vector<Rows> tables_of(const ScopeChange& scope, bool verbose, Legend& legend) {
  std::vector<Rows> tables{metric_rows(scope, true, legend), tree_rows(scope, verbose, legend),
                           metric_rows(scope, false, legend)};
  std::erase_if(tables, [](const Rows& rows) { return rows.size() == 1; });
  return tables;
}

/// "12.5% more cycles".
std::string more_or_fewer(const Change& change, std::string_view noun) {
  if (change.difference() == 0) return formatted("as many {}", noun);
  const std::string percent = fixed(std::abs(change.percent()), 1);
  const std::string amount = percent == "0.0" ? "under 0.1% " : percent.empty() ? "" : percent + "% ";
  return formatted("{}{} {}", amount, change.difference() > 0 ? "more" : "fewer", noun);
}

std::string where_cycles_went(const ScopeChange& scope) {
  const Change cycles = scope.of("Cycles");
  if (std::isnan(cycles.difference())) return "Cycles were not counted reliably on both sides.";
  std::string text = "NEW takes " + more_or_fewer(cycles, "cycles");
  if (cycles.significance == Significance::noise) text += " (within run-to-run noise)";
  if (cycles.significance == Significance::significant) text += " (significant)";
  if (const Change instructions = scope.of("Instructions"); !std::isnan(instructions.difference())) {
    text += " for " + more_or_fewer(instructions, "instructions");
  }
  if (cycles.significance == Significance::noise) return text + '.';
  const std::vector<const MetricChange*> trail = trace_cycles(scope);
  for (const MetricChange* row : trail) {
    text += row == trail.front()
                ? formatted("; of the nodes compared, the largest {} is in ", cycles.difference() > 0 ? "rise" : "fall")
                : ", and within that in ";
    append(text, "{} ({} cycles)", printable(row->metric->name), signed_count(row->cycles.difference()));
  }
  return text + '.';
}

std::string_view about_noise(const Diff& diff) {
  if (diff.before.runs > 1 && diff.after.runs > 1) {
    return "* is a significant change, and = is within run-to-run noise (Welch's t-test at 95%).";
  }
  return "Without repeated runs on both sides, these changes cannot be told from run-to-run noise. To find out, record "
         "each side with: ptool -r 5 --perf-output FILE COMMAND";
}

using Quote = std::string (*)(std::string_view);

std::string describe(const DiffSide& side, Quote quote) {
  std::string text = formatted("{}, {}", quote(side.path), counted(side.runs, "run"));
  for (const std::string& part : {side.target, side.cpu, side.note}) {
    if (!part.empty()) append(text, ", {}", quote(part));
  }
  return text;
}

bool names_scopes(const Diff& diff) { return diff.scopes.size() > 1 || scope_name(diff.scopes.front().scope) != "all"; }

std::string text_table(const Rows& rows, const Style& style) {
  std::vector<Grid::Column> columns(rows.front().cells.size(), {.align = Align::right});
  columns.front().align = Align::left;
  Grid grid{columns};
  for (const Row& row : rows) {
    std::vector<std::string> cells = row.cells;
    cells.front().insert(0, repeat("  ", row.depth));
    for (std::string& cell : cells) {
      if (&row == &rows.front()) cell = style.dim(cell);
    }
    grid.add(std::move(cells));
  }
  return grid.text();
}

std::string markdown_escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (std::string_view{"\\`*_[]<>|~&#!$@"}.find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

/// Unlike escaping, a code span also keeps a forge from making links and mentions of the text.
std::string markdown_code(std::string_view text) {
  std::string fence = "`";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return formatted("{0} {1} {0}", fence, printable(text));
}

std::string markdown_table(const Rows& rows) {
  std::string out;
  for (const Row& row : rows) {
    out += "| " + repeat("&emsp;", row.depth);
    for (const std::string& cell : row.cells) out += markdown_escaped(cell) + " | ";
    out.back() = '\n';
    if (&row == &rows.front()) append(out, "|:--|{}\n", repeat("--:|", static_cast<int>(row.cells.size()) - 1));
  }
  return out;
}

}  // namespace

std::vector<Mismatch> mismatches(const Diff& diff) {
  std::vector<Mismatch> all{{"CPUs", diff.before.cpu, diff.after.cpu},
                            {"modes", diff.before.mode, diff.after.mode},
                            {"targets", diff.before.target, diff.after.target}};
  std::erase_if(
      all, [](const Mismatch& each) { return each.before == each.after || each.before.empty() || each.after.empty(); });
  return all;
}

std::string diff_text(const Diff& diff, bool verbose, const Terminal& terminal) {
  const Style style{terminal};
  Legend legend{style};
  std::string out = formatted("OLD  {}\nNEW  {}\n", describe(diff.before, printable), describe(diff.after, printable));
  for (const ScopeChange& scope : diff.scopes) {
    if (names_scopes(diff)) append(out, "\n{}\n", style.bold(scope_name(scope.scope)));
    for (const Rows& rows : tables_of(scope, verbose, legend)) out += '\n' + text_table(rows, style);
    out += '\n' + wrap(where_cycles_went(scope), style.prose_columns());
  }
  return out + '\n' + legend.take() + style.note(about_noise(diff));
}

std::string diff_markdown(const Diff& diff, bool verbose) {
  const Style style{Terminal{}};
  Legend legend{style};
  std::string out = formatted("- **OLD** {}\n- **NEW** {}\n", describe(diff.before, markdown_code),
                              describe(diff.after, markdown_code));
  for (const Mismatch& each : mismatches(diff)) {
    append(out, "\n> **The {} differ:** {} and {}\n", each.what, markdown_code(each.before), markdown_code(each.after));
  }
  for (const ScopeChange& scope : diff.scopes) {
    if (names_scopes(diff)) append(out, "\n### {}\n", markdown_code(scope_name(scope.scope)));
    append(out, "\n{}\n", markdown_escaped(where_cycles_went(scope)));
    for (const Rows& rows : tables_of(scope, verbose, legend)) out += '\n' + markdown_table(rows);
  }
  const std::string marks = legend.take();
  for (const std::string_view line : split(marks, '\n')) {
    if (!trim(line).empty()) append(out, "\n{}\n", markdown_code(line));
  }
  return formatted("{}\n{}\n", out, markdown_escaped(about_noise(diff)));
}

}  // namespace ptool
