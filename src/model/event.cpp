#include "model/event.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace ptool {

std::uint64_t Event::term(std::string_view term_name) const {
  const auto found = std::ranges::find(terms, term_name, &Term::name);
  return found == terms.end() ? 0 : found->value;
}

void Event::set_term(const Term& term) {
  if (const auto found = std::ranges::find(terms, term.name, &Term::name); found != terms.end()) {
    found->value = term.value;
  } else if (term.value != 0) {
    terms.push_back(term);
  }
  // Fixed counters cannot filter.
  if (term.value != 0 && counters.general != 0 && term.name != "any") counters.fixed = 0;
}

bool Event::modify(std::string_view modifier) {
  struct Prefix {
    std::string_view text;
    std::string_view term;
  };
  constexpr std::array<Prefix, 6> prefixes{
      {{"ocr_msr_val=", "offcore_rsp"}, {"eq", "eq"}, {"c", "cmask"}, {"e", "edge"}, {"i", "inv"}, {"u", "umask"}}};
  const std::string word = to_lower(modifier);
  if (word == "user" || word == "kernel" || word == "sup") {
    mode = word == "user" ? Mode::user : Mode::kernel;
    return true;
  }
  if (word == "one_unit") return first_instance_only = true;
  if (const std::size_t equals = word.find('='); equals != std::string::npos && !word.starts_with("ocr_msr_val")) {
    const auto value = parse_unsigned(word.substr(equals + 1));
    if (value) set_term({word.substr(0, equals), *value});
    return value.has_value();
  }
  return std::ranges::any_of(prefixes, [&](const Prefix& prefix) {
    const auto value = word.starts_with(prefix.text) ? parse_unsigned(word.substr(prefix.text.size())) : std::nullopt;
    // Outside the core, Intel calls the counter mask a threshold.
    if (value) set_term({std::string{prefix.term == "cmask" && !on_core() ? "thresh" : prefix.term}, *value});
    return value.has_value();
  });
}

bool parse_counters(std::string_view text, Event& event) {
  constexpr int highest_counter = 31;
  constexpr std::string_view fixed = "fixed";
  event.counters = {.general = 0};
  event.topdown = text == "topdown";
  if (event.topdown) return true;
  for (const std::string_view field : split(text, ',')) {
    const std::string_view word = trim(field);
    if (word == "general") {
      event.counters.general = CounterSet::any;
      continue;
    }
    const bool is_fixed = word.starts_with(fixed);
    const auto numbers = parse_number_list(word.substr(is_fixed ? fixed.size() : 0), highest_counter);
    if (!numbers) return false;
    for (const int n : *numbers) (is_fixed ? event.counters.fixed : event.counters.general) |= 1U << n;
  }
  return event.counters.general != 0 || event.counters.fixed != 0;
}

}  // namespace ptool
