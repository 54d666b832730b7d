#pragma once

#include <map>
#include <string_view>

#include "profile/hash_index.hpp"
#include "profile/profile.hpp"

namespace ptool {

/// A Frame that does not own its text.
struct FrameView {
  FrameKind kind = FrameKind::function;
  std::string_view name;
  std::string_view module;
  std::string_view file;
  int line = 0;
};

/// Makes a Profile, storing equal things once. Each function returns the index of what it found or added, and throws
/// Error when a limit is passed.
class ProfileBuilder {
 public:
  static constexpr std::uint32_t root = 0;
  static constexpr std::size_t most_nodes = 20'000'000;
  static constexpr std::size_t most_costs = 100'000'000;
  static constexpr std::size_t most_metrics = 4096;
  static constexpr std::size_t most_threads = 1'000'000;
  static constexpr std::size_t most_text_bytes = std::size_t{1} << 30U;

  ProfileBuilder();

  std::uint32_t metric(std::string_view name);
  /// By its label.
  std::uint32_t thread(const ProfileThread& thread);
  std::uint32_t frame(const FrameView& frame);
  std::uint32_t child(std::uint32_t parent, std::uint32_t frame);
  /// Adds to a node's own cost. Throws Error unless the value is finite and not negative.
  void add(const Cost& cost);

  /// Leaves out the metrics that have no cost.
  Profile finish() &&;

 private:
  void count_text(std::size_t bytes);

  Profile profile_;
  std::map<std::string, std::uint32_t, std::less<>> metrics_;
  std::map<std::string, std::uint32_t> threads_;
  HashIndex frames_;
  HashIndex nodes_;
  HashIndex costs_;
  std::size_t text_bytes_ = 0;
};

}  // namespace ptool
