#pragma once

#include <string>
#include <vector>

#include "analysis/merge.hpp"
#include "cli/options.hpp"

namespace ptool {

/// A recording, read to its end.
struct ReadRecording {
  std::string path;
  bool is_expected = false;  ///< It was named, or is named like a recording, so it may not be passed over.
  RunInfo info;
  RunTotal total;
  std::vector<Counts> runs;  ///< Each on its own, if the recording is of repeated runs.
};

/// Reads files, and all that is under folders, in parallel. A file that was named must be a recording; one that was
/// found in a folder is passed over with a notice if it is not.
std::vector<ReadRecording> read_recordings(std::span<const std::string> paths, const Options& options,
                                           const Notify& notify);

}  // namespace ptool
