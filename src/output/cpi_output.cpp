#include "output/cpi_output.hpp"

namespace ptool {
namespace {

/// Empty if it was not counted.
std::string digits_of(const EventSum& sum, std::string_view unit) {
  return sum.value ? formatted("{:.{}f}", *sum.value, unit.empty() ? 0 : 4) : "";
}

std::string count_text(const EventSum& sum, std::string_view unit = "") {
  if (!sum.value) return "<not counted>";
  return digits_of(sum, unit) + (unit.empty() ? "" : " " + printable(unit));
}

}  // namespace

std::string cpi_text(const Watchlist& watchlist, const EventTotals& totals) {
  const std::optional<CpiEvents>& cpi = watchlist.cpi;
  std::string out;
  for (std::size_t i = 0; i < watchlist.events.size(); ++i) {
    const WatchedEvent& event = watchlist.events[i];
    const std::string name = printable(event.name);
    for (std::size_t c = 0; c < event.cpus.size(); ++c) {
      append(out, "CPU{}: {}\t{}\n", event.cpus[c], name, count_text(totals.events[i].by_cpu[c], event.unit));
    }
    const bool in_cpi_line = cpi && (i == cpi->cycles || i == cpi->instructions);
    if (event.cpus.empty() && !in_cpi_line) append(out, "{}\t{}\n", name, count_text(totals.events[i].all, event.unit));
  }
  if (cpi) {
    append(out, "cycles: {:>12}, instructions: {:>12}, CPI: {}\n", count_text(totals.events[cpi->cycles].all),
           count_text(totals.events[cpi->instructions].all), totals.cpi ? formatted("{:.4f}", *totals.cpi) : "n/a");
  }
  return out;
}

std::string cpi_csv_header(const FieldWriter& fields) {
  std::string out;
  for (const std::string_view name : {"Timestamp", "CPUs", "Event", "Value", "Unit", "Multiplex"})
    fields.word(out, name);
  fields.end_row(out);
  return out;
}

std::string cpi_csv_rows(const FieldWriter& fields, const Watchlist& watchlist, const EventTotals& totals) {
  std::string out;
  const auto row = [&](std::string_view cpus, const WatchedEvent& event, std::string_view value, const EventSum& sum) {
    fields.word(out, formatted("{:.6f}", totals.end));
    fields.word(out, cpus);
    fields.text(out, event.name);
    fields.word(out, value);
    fields.text(out, event.unit);
    fields.word(out, formatted("{:.2f}", sum.value ? 100 * sum.share : 0));
    fields.end_row(out);
  };
  for (std::size_t i = 0; i < watchlist.events.size(); ++i) {
    const WatchedEvent& event = watchlist.events[i];
    const EventTotal& total = totals.events[i];
    for (std::size_t c = 0; c < event.cpus.size(); ++c) {
      row(formatted("CPU{}", event.cpus[c]), event, digits_of(total.by_cpu[c], event.unit), total.by_cpu[c]);
    }
    row("all", event, digits_of(total.all, event.unit), total.all);
  }
  if (watchlist.cpi) {
    row("all", {.name = "CPI"}, totals.cpi ? formatted("{:.4f}", *totals.cpi) : "",
        totals.events[watchlist.cpi->cycles].all);
  }
  return out;
}

}  // namespace ptool
