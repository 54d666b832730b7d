#include "model/encoding.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace ptool {
namespace {

struct Field {
  std::string_view term;
  std::string_view bits;
};

constexpr std::array<Field, 3> whole_words{
    {{"config", "config:0-63"}, {"config1", "config1:0-63"}, {"config2", "config2:0-63"}}};

constexpr std::array<Field, 14> intel_fields{{
    {"event", "config:0-7"},
    {"umask", "config:8-15,40-47"},
    {"umask2", "config:40-47"},
    {"edge", "config:18"},
    {"pc", "config:19"},
    {"any", "config:21"},
    {"inv", "config:23"},
    {"cmask", "config:24-31"},
    {"in_tx", "config:32"},
    {"in_tx_cp", "config:33"},
    {"eq", "config:36"},
    {"offcore_rsp", "config1:0-63"},
    {"ldlat", "config1:0-15"},
    {"frontend", "config1:0-23"},
}};

constexpr std::array<Field, 5> amd_fields{{
    {"event", "config:0-7,32-35"},
    {"umask", "config:8-15"},
    {"edge", "config:18"},
    {"inv", "config:23"},
    {"cmask", "config:24-31"},
}};

/// Those of the L3 and memory-controller PMUs.
constexpr std::array<Field, 5> amd_uncore_fields{{
    {"rdwrmask", "config:8-9"},
    {"enallslices", "config:46"},
    {"enallcores", "config:47"},
    {"sliceid", "config:48-50"},
    {"threadmask", "config:56-57"},
}};

constexpr std::array<Field, 3> arm_fields{{{"event", "config:0-15"}, {"long", "config1:0"}, {"rdpmc", "config1:1"}}};

constexpr std::array<Field, 5> uncore_fields{{
    {"event", "config:0-7"},
    {"umask", "config:8-15,32-63"},
    {"edge", "config:18"},
    {"inv", "config:23"},
    {"thresh", "config:24-31"},
}};

std::string_view bits_in(std::span<const Field> fields, std::string_view term) {
  const auto found = std::ranges::find(fields, term, &Field::term);
  return found == fields.end() ? std::string_view{} : found->bits;
}

std::string_view bits_of(std::string_view term, const Pmu& pmu, Vendor vendor) {
  if (const auto own = pmu.formats.find(term); own != pmu.formats.end() && !own->second.empty()) return own->second;
  if (const std::string_view word = bits_in(whole_words, term); !word.empty()) return word;
  if (vendor == Vendor::amd) {
    const std::string_view bits = bits_in(amd_fields, term);
    return bits.empty() && !pmu.is_core ? bits_in(amd_uncore_fields, term) : bits;
  }
  if (vendor == Vendor::arm) return bits_in(arm_fields, term);
  return pmu.is_core ? bits_in(intel_fields, term) : bits_in(uncore_fields, term);
}

/// Fills the ranges of "config:0-7,32-35" in order, from the value's low bits.
bool place(std::uint64_t value, std::string_view bits, Config& config) {
  constexpr int highest_bit = 63;
  const std::size_t colon = bits.find(':');
  const auto* word = std::ranges::find(whole_words, bits.substr(0, colon), &Field::term);
  if (colon == std::string_view::npos || word == whole_words.end()) return false;
  for (const std::string_view range : split(bits.substr(colon + 1), ',')) {
    const auto low = parse_int(trim(range.substr(0, range.find('-'))));
    const auto high = parse_int(trim(range.substr(range.find('-') + 1)));
    if (!low || !high || *low > *high || *high > highest_bit) return false;
    const std::uint64_t mask = ~std::uint64_t{0} >> (highest_bit - (*high - *low));
    config.at(word - whole_words.begin()) |= (value & mask) << *low;
    value = value >> (*high - *low) >> 1U;
  }
  return value == 0;
}

}  // namespace

std::optional<Config> encode_terms(const Terms& terms, const Pmu& pmu, Vendor vendor) {
  Config config{};
  for (const Term& term : terms) {
    if (term.value != 0 && !place(term.value, bits_of(term.name, pmu, vendor), config)) return std::nullopt;
  }
  return config;
}

bool has_terms(const Terms& terms, const Pmu& pmu) {
  return !pmu.listed || std::ranges::all_of(terms, [&](const Term& term) {
    return term.value == 0 || pmu.formats.contains(term.name) || !bits_in(whole_words, term.name).empty();
  });
}

Config canonical_config(Config config, Vendor vendor) {
  if (vendor == Vendor::arm) return {config[0]};  // config1 only chooses how the counter is read
  if (vendor == Vendor::other) return config;
  constexpr std::uint64_t kernel_owned_bits = 0x530000;  // USR, OS, INT and EN
  config[0] &= ~kernel_owned_bits;
  if (vendor == Vendor::amd) return config;
  // Each off-core response event has a second code, for its second register. 0x100 is fixed counter 0's own code.
  constexpr std::array<std::pair<std::uint64_t, std::uint64_t>, 3> second_codes{
      {{0x1bb, 0x1b7}, {0x2b7, 0x1b7}, {0x12b, 0x12a}}};
  for (const auto& [second, first] : second_codes) {
    if (config[1] != 0 && config[0] == second) config[0] = first;
  }
  if (config[0] == 0x100) config[0] = 0xc0;
  return config;
}

}  // namespace ptool
