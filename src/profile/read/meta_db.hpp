#pragma once

#include <map>
#include <string>

#include "profile/read/binary_file.hpp"
#include "profile/read/context_tree.hpp"

// The parts of a version 4 database that describe it. Errors do not name the file.
namespace ptool {

/// Checks a file's first and last bytes. `tag` is "meta" or "prof".
BinaryFile open_version_4(std::string_view bytes, std::string_view tag);
/// The offset of the section that has this place in the file's header.
std::uint64_t section_of(const BinaryFile& file, std::uint64_t index);

/// What meta.db says, apart from the tree. Its views are of the file.
struct MetaDb {
  /// The profile's metric for each id under which profile.db has inclusive values.
  using MetricIds = std::map<std::uint16_t, std::uint32_t>;

  std::string_view title;
  std::vector<std::string_view> id_kinds;  ///< Such as "RANK", by the number that profile.db has for it.
  MetricIds thread_ids;
  MetricIds sum_ids;
  std::map<std::uint32_t, std::string_view> metric_names;
  std::map<std::uint16_t, std::string_view> unusable_ids;  ///< In threads, of the metrics without inclusive values.
};

/// Also gives `builder` the metrics, and `tree` the contexts.
MetaDb parse_meta_db(std::string_view bytes, ProfileBuilder& builder, ContextTree& tree);

}  // namespace ptool
