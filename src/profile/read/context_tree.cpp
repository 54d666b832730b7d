#include "profile/read/context_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace ptool {
namespace {

// Real databases need less than their own size.
constexpr std::size_t text_per_file_byte = 32;
constexpr std::size_t text_for_any_file = std::size_t{1} << 20U;

std::uintptr_t address_of(std::string_view text) {
  return text.empty() ? 0 : std::bit_cast<std::uintptr_t>(text.data());
}

std::uint64_t key_of(const ContextValue& value) { return std::uint64_t{value.metric} << 32U | value.context; }

}  // namespace

ContextTree::ContextTree(ProfileBuilder& builder, std::uint64_t root_id, std::size_t file_bytes)
    : builder_(builder), text_allowance_(text_for_any_file + text_per_file_byte * file_bytes) {
  add(root_id, root, ProfileBuilder::root);
}

std::uint32_t ContextTree::node_for(std::uint32_t parent, const FrameView& frame) {
  const auto [entry, is_new] = frames_.try_emplace(
      {frame.kind, frame.line, address_of(frame.name), address_of(frame.module), address_of(frame.file)});
  if (is_new) {
    const std::size_t bytes = frame.name.size() + frame.module.size() + frame.file.size();
    if (bytes > text_allowance_) throw Error{"its names are out of all proportion to its size"};
    text_allowance_ -= bytes;
    entry->second = builder_.frame(frame);
  }
  return builder_.child(parent, entry->second);
}

std::uint32_t ContextTree::add(std::uint64_t id, std::uint32_t parent, std::uint32_t node) {
  const auto index = static_cast<std::uint32_t>(contexts_.size());
  if (!by_id_.emplace(id, index).second) throw Error{formatted("context {} is in the tree twice", id)};
  contexts_.push_back({id, parent, node});
  return index;
}

std::optional<std::uint32_t> ContextTree::find(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional{found->second};
}

std::vector<ContextValue> ContextTree::own_values(std::vector<ContextValue> inclusive, const Storage& storage) {
  balances_.resize(contexts_.size());
  std::ranges::sort(inclusive, {}, key_of);
  if (const auto twice = std::ranges::adjacent_find(inclusive, {}, key_of); twice != inclusive.end()) {
    throw Error{formatted("context {} has two values of one metric", id_of(twice->context))};
  }
  std::vector<ContextValue> own;
  for (auto first = inclusive.begin(); first != inclusive.end();) {
    const auto last = std::ranges::upper_bound(first, inclusive.end(), first->metric, {}, &ContextValue::metric);
    subtract_children({first, last}, storage, own);
    first = last;
  }
  return own;
}

/// For one metric. Visits only the contexts with a value and their ancestors, as a thread has few of the whole tree's.
void ContextTree::subtract_children(std::span<const ContextValue> inclusive, const Storage& storage,
                                    std::vector<ContextValue>& own) {
  std::priority_queue<std::uint32_t> waiting;  // Children come after their parents, so they leave first.
  for (const ContextValue& each : inclusive) {
    balances_[each.context].stated = each.value;
    waiting.push(each.context);
  }
  while (!waiting.empty()) {
    const std::uint32_t context = waiting.top();
    waiting.pop();
    const auto [stated, children] = std::exchange(balances_[context], {});
    const double value = stated.value_or(storage.has_gaps || context == root ? children : 0);
    const double rounding = value * storage.precision;
    if (children > value + rounding) {
      throw Error{
          formatted("context {} costs {}, which is less than the {} of its parts", id_of(context), value, children)};
    }
    if (value - children > rounding) own.push_back({inclusive.front().metric, context, value - children});
    if (context == root) continue;
    Balance& parent = balances_[contexts_[context].parent];
    if (!parent.stated && parent.children == 0) waiting.push(contexts_[context].parent);
    parent.children += value;
  }
}

void ContextTree::charge(std::span<const ContextValue> own, std::uint32_t thread) {
  for (const ContextValue& each : own) builder_.add({node_of(each.context), thread, each.metric, each.value});
}

void ThreadSums::add(std::span<const ContextValue> values) {
  for (const ContextValue& each : values) sums_[key_of(each)] += each.value;
}

std::optional<ThreadSums::Mismatch> ThreadSums::compare(std::span<const ContextValue> stated,
                                                        const Storage& storage) const {
  for (const ContextValue& each : stated) {
    const auto found = sums_.find(key_of(each));
    const double summed = found == sums_.end() ? 0 : found->second;
    if (std::abs(summed - each.value) > each.value * storage.precision) {
      return Mismatch{each.metric, each.context, summed, each.value};
    }
  }
  return std::nullopt;
}

bool is_cost(double value) {
  if (!std::isfinite(value) || value < 0) throw Error{formatted("{} is not a possible cost", value)};
  return value > 0;
}

ProfileThread numbered_thread(int rank, int thread) {
  return {formatted("rank {} thread {}", rank, thread), rank, thread};
}

ProfileThread all_threads() { return {"all threads"}; }

}  // namespace ptool
