#include <algorithm>
#include <cmath>

#include "profile/write/listing.hpp"

namespace ptool {

std::string exact_number(double value) {
  if (!std::isfinite(value)) return {};
  constexpr int digits = 15;
  const int whole_digits = value == 0 ? digits : static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
  std::string text = fixed(value, std::max(digits - whole_digits, 0));
  if (text.find('.') != std::string::npos) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string readable_cost(double value) {
  return value == std::round(value) && std::abs(value) < 1e5 ? fixed(value, 0) : readable(value);
}

void write_folded(const ProfileView& view, Sink& sink) {
  const CallTree& tree = view.tree;
  std::vector<std::string> names;
  for (const Label& label : tree.labels) {
    std::ranges::replace(names.emplace_back(printable(label.name)), ';', ':');
  }
  constexpr std::size_t buffer_bytes = 1U << 16U;
  std::string out;
  std::string stack;
  std::vector<std::size_t> lengths{0};  // of `stack`, by depth
  for (std::size_t i = 0; i < tree.nodes.size() && !sink.closed(); ++i) {
    const TreeNode& node = tree.nodes[i];
    if (i > 0) {
      lengths.resize(node.depth);
      stack.resize(lengths.back());
      stack.append(node.depth > 1 ? ";" : "").append(names[node.label]);
      lengths.push_back(stack.size());
    }
    const double cost = tree.columns[view.metric].exclusive[i];
    const double old = view.baseline ? tree.columns[view.baseline->column].exclusive[i] : 0;
    if (cost == 0 && old == 0) continue;
    out += i > 0 ? stack : names[node.label];
    if (view.baseline) append(out, " {}", exact_number(old));
    append(out, " {}\n", exact_number(cost));
    if (out.size() >= buffer_bytes) sink.write(std::exchange(out, {}));
  }
  sink.write(out);
}

}  // namespace ptool
