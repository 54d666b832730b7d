#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <unordered_map>

#include "profile/profile_builder.hpp"

namespace ptool {

/// A value as an HPCToolkit database stores it.
struct ContextValue {
  std::uint32_t metric = 0;
  std::uint32_t context = 0;  ///< An index in the ContextTree.
  double value = 0;
};

/// How a file stores inclusive values.
struct Storage {
  double precision = 0;   ///< Relative. A smaller difference is rounding.
  bool has_gaps = false;  ///< Whether a context may have no value though its children have one. The root always may.
};
constexpr Storage binary_storage{1e-10, false};
constexpr Storage six_digit_storage{1.1e-5, true};

/// A database's own tree, and the node of the profile that each of its contexts became. Context 0 is the root.
/// Everything here throws Error for what cannot be.
class ContextTree {
 public:
  static constexpr std::uint32_t root = 0;

  /// `file_bytes` is the size of the file that describes the tree, which bounds the memory for names.
  ContextTree(ProfileBuilder& builder, std::uint64_t root_id, std::size_t file_bytes);

  /// The node for `frame` under the node `parent`. The frame's text must stay in place while the tree is being made.
  std::uint32_t node_for(std::uint32_t parent, const FrameView& frame);
  /// Returns the new context's index.
  std::uint32_t add(std::uint64_t id, std::uint32_t parent, std::uint32_t node);

  [[nodiscard]] std::size_t size() const { return contexts_.size(); }
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t id) const;
  [[nodiscard]] std::uint64_t id_of(std::uint32_t context) const { return contexts_[context].id; }
  [[nodiscard]] std::uint32_t node_of(std::uint32_t context) const { return contexts_[context].node; }

  /// What is left of each inclusive value without those of the context's children.
  std::vector<ContextValue> own_values(std::vector<ContextValue> inclusive, const Storage& storage);
  /// Adds own values to the profile.
  void charge(std::span<const ContextValue> own, std::uint32_t thread);

 private:
  struct Context {
    std::uint64_t id = 0;
    std::uint32_t parent = 0;
    std::uint32_t node = 0;
  };
  struct Balance {
    std::optional<double> stated;
    double children = 0;
  };
  /// Text by its address, so that the length of a name costs time only once.
  using FrameKey = std::tuple<FrameKind, int, std::uintptr_t, std::uintptr_t, std::uintptr_t>;

  void subtract_children(std::span<const ContextValue> inclusive, const Storage& storage,
                         std::vector<ContextValue>& own);

  ProfileBuilder& builder_;
  std::size_t text_allowance_;
  std::vector<Context> contexts_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_id_;
  std::map<FrameKey, std::uint32_t> frames_;
  std::vector<Balance> balances_;  ///< By context; blank between calls.
};

/// Checks the values of single threads against the sums that the database also has.
class ThreadSums {
 public:
  struct Mismatch {
    std::uint32_t metric = 0;
    std::uint32_t context = 0;
    double summed = 0;
    double stated = 0;
  };

  void add(std::span<const ContextValue> values);
  /// The first of the `stated` sums that the threads do not give.
  [[nodiscard]] std::optional<Mismatch> compare(std::span<const ContextValue> stated, const Storage& storage) const;

 private:
  std::unordered_map<std::uint64_t, double> sums_;
};

/// Whether a stored value counts, which 0 does not. Throws Error if it is negative or no number.
bool is_cost(double value);

/// "rank 2 thread 1", with both numbers.
ProfileThread numbered_thread(int rank, int thread);
/// Stands for all threads, where a database has only their sums.
ProfileThread all_threads();

}  // namespace ptool
