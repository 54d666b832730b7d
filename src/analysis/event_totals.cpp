#include "analysis/event_totals.hpp"

#include <algorithm>

namespace ptool {
namespace {

EventTotal total_of(const WatchedEvent& event, const Layout& layout, const Counts& counts) {
  EventTotal total{.by_cpu = std::vector<EventSum>(event.cpus.size())};
  for (std::size_t place = 0; place < layout.places.size(); ++place) {
    const Place& where = layout.places[place];
    const auto cpu = std::ranges::lower_bound(event.cpus, where.id);
    const bool is_shown = where.kind == PlaceKind::cpu && cpu != event.cpus.end() && *cpu == where.id;
    for (const std::size_t measurement : event.measurements) {
      const Cell cell = counts.at(measurement, place);
      total.all.add(cell);
      if (is_shown) total.by_cpu[cpu - event.cpus.begin()].add(cell);
    }
  }
  return total;
}

}  // namespace

void EventSum::add(const Cell& cell) {
  if (cell.share == Cell::absent) return;
  share = std::min<double>(share, cell.share);
  if (cell.counted()) value = value.value_or(0) + cell.value;
}

EventTotals total_events(const Watchlist& watchlist, const Layout& layout, const Counts& counts) {
  EventTotals totals{.end = counts.end > 0 ? counts.end : counts.seconds};
  for (const WatchedEvent& event : watchlist.events) totals.events.push_back(total_of(event, layout, counts));
  if (!watchlist.cpi) return totals;
  const std::optional<double> cycles = totals.events[watchlist.cpi->cycles].all.value;
  const std::optional<double> instructions = totals.events[watchlist.cpi->instructions].all.value;
  // No instruction retires without a cycle, so such counts come from a counter that does not work.
  if (cycles && instructions && *cycles > 0 && *instructions > 0) totals.cpi = *cycles / *instructions;
  return totals;
}

}  // namespace ptool
