#include "recording/csv_detection.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "recording/csv_mending.hpp"

namespace ptool {
namespace {

using Places = CsvDialect::Places;

/// The usual separators that the line holds, then any other punctuation that stands between two digits, as the
/// separator does between the running time and its percentage.
std::vector<std::string_view> possible_separators(std::string_view line, bool only_usual) {
  constexpr std::size_t most = 8;
  std::vector<std::string_view> found;
  for (const std::string_view usual : {";", "\t", "|", ","}) {
    if (line.find(usual) != std::string_view::npos) found.push_back(usual);
  }
  // From the right, where that pair is.
  for (std::size_t end = line.size(); !only_usual && end-- > 0 && found.size() < most;) {
    if (!is_digit(line[end])) continue;
    std::size_t start = end;
    while (start > 0 && !is_digit(line[start - 1]) && !is_letter(line[start - 1])) --start;
    const std::string_view run = line.substr(start, end - start);
    const bool between_digits = start > 0 && start < end && is_digit(line[start - 1]);
    if (between_digits && run != "." && std::ranges::find(found, run) == found.end()) found.push_back(run);
  }
  return found;
}

bool is_count(std::string_view line, const CsvDialect& dialect) {
  return split_csv_line(line, dialect).kind == CsvFields::Kind::count;
}

/// Completes `dialect` with the first arrangement of time, place and cgroup that reads the line.
bool fit_columns(std::string_view line, CsvDialect& dialect) {
  for (const bool has_cgroup : {false, true}) {
    for (const bool has_time : {true, false}) {
      for (const Places places : {Places::none, Places::cpus, Places::tasks}) {
        dialect.has_cgroup = has_cgroup;
        dialect.has_time = has_time;
        dialect.places = places;
        const CsvFields fields = split_csv_line(line, dialect);
        const bool time_fits = has_time == (fields.time == CsvFields::Time::interval);
        if (fields.kind == CsvFields::Kind::count && time_fits) return true;
      }
    }
  }
  return false;
}

/// The newest layout that reads the line. Old ones have so few columns that they get only the usual separators.
std::optional<CsvDialect> dialect_of(std::string_view line) {
  for (const auto& [has_unit, has_running] : {std::pair{true, true}, {true, false}, {false, false}}) {
    for (const std::string_view separator : possible_separators(line, !has_running)) {
      CsvDialect dialect{.separator = std::string{separator}, .has_unit = has_unit, .has_running = has_running};
      if (fit_columns(line, dialect) && (has_unit || !dialect.has_cgroup)) return dialect;
    }
  }
  return std::nullopt;
}

std::optional<CsvDialect> best_dialect(std::span<const std::string_view> lines) {
  std::optional<CsvDialect> best;
  // A workload's output can pass for an old layout by chance, but hardly for one with running times.
  std::pair<bool, std::ptrdiff_t> best_score;
  for (const std::string_view line : lines) {
    if (line.starts_with("# ") || (best && is_count(line, *best))) continue;
    const auto dialect = dialect_of(line);
    if (!dialect) continue;
    const std::pair score{dialect->has_running, std::ranges::count_if(lines, [&](std::string_view other) {
                            return is_count(other, *dialect);
                          })};
    if (score > best_score) {
      best = dialect;
      best_score = score;
    }
  }
  return best;
}

}  // namespace

std::optional<CsvDialect> detect_csv_dialect(std::span<const std::string_view> lines) {
  auto plain = best_dialect(lines);
  if (plain && plain->has_running && plain->separator.size() == 1) return plain;
  std::vector<std::string> rows;
  for (const std::string_view line : lines) {
    if (auto row = mend_row(line)) rows.push_back(std::move(row->text));
  }
  auto mended = best_dialect(std::vector<std::string_view>{rows.begin(), rows.end()});
  return mended ? mended : plain;
}

}  // namespace ptool
