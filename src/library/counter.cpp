#include "ptool/counter.hpp"

#include "library/region_counters.hpp"
#include "library/translate.hpp"
#include "machine/read_machine.hpp"

namespace ptool {
namespace {

/// Runs `action` with this machine's events, and lets no error of the lower layers out as it is.
template <typename Action>
auto with_catalog(const Action& action) {
  try {
    EventCatalog catalog{read_machine("")};
    return action(catalog);
  } catch (const Error& error) {
    throw counter_error(error, CounterError::Kind::unavailable);
  }
}

[[noreturn, gnu::noinline]] void throw_moved_from() {
  throw CounterError{CounterError::Kind::misuse, "this counter has been moved from"};
}

}  // namespace

class CounterGroup::State {
 public:
  State(EventCatalog& catalog, const std::vector<std::string>& events, CounterOptions options)
      : kernel_(make_linux_kernel()), set_(*kernel_, catalog, "", events, options) {}

  RegionCounters& set() { return set_; }

 private:
  std::unique_ptr<Kernel> kernel_;
  RegionCounters set_;
};

CounterGroup::CounterGroup(const std::vector<std::string>& events, CounterOptions options)
    : state_(with_catalog([&](EventCatalog& catalog) { return std::make_unique<State>(catalog, events, options); })) {}
CounterGroup::CounterGroup(CounterGroup&& other) noexcept = default;
CounterGroup& CounterGroup::operator=(CounterGroup&& other) noexcept = default;
CounterGroup::~CounterGroup() = default;

CounterGroup::State& CounterGroup::state() const {
  if (!state_) throw_moved_from();
  return *state_;
}

// Never inlined, so that calibrate() pays for the same calls as a user.
[[gnu::noinline]] void CounterGroup::start() { state().set().start(); }
[[gnu::noinline]] void CounterGroup::stop() { state().set().stop(); }
void CounterGroup::reset() { state().set().reset(); }
std::vector<Reading> CounterGroup::read() const { return state().set().read(); }
std::vector<double> CounterGroup::values() const { return state().set().values(); }

std::vector<Overhead> CounterGroup::calibrate(int rounds) {
  return state().set().calibrate(rounds, [this] {
    start();
    stop();
  });
}

const std::vector<std::string>& CounterGroup::events() const { return state().set().names(); }
Privilege CounterGroup::privilege() const { return state().set().privilege(); }
bool CounterGroup::uses_user_page() const { return state().set().uses_user_page(); }

std::vector<std::string> available_events(CounterOptions options) {
  return with_catalog(
      [&](EventCatalog& catalog) { return countable_events(*make_linux_kernel(), catalog, "", options); });
}

}  // namespace ptool
