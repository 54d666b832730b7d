#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "profile/read/binary_file.hpp"
#include "profile/read/experiment.hpp"

namespace ptool {
namespace {

/// From "RUN.PROGRAM-RANK-THREAD-HOST-PID-GENERATION.metric-db", where PROGRAM may have dashes too.
ProfileThread thread_of(std::string_view file_name) {
  constexpr int first_gpu_stream = 500;
  const std::vector<std::string_view> parts = split(file_name, '-');
  const auto number = [&](std::size_t from_end) {
    return parts.size() > from_end ? parse_int(parts[parts.size() - from_end]) : std::nullopt;
  };
  const auto rank = number(6);
  const auto id = number(5);
  if (!rank || !id) throw Error{"its name does not give a rank and a thread"};
  ProfileThread thread = numbered_thread(*rank, *id);
  if (*id >= first_gpu_stream) thread.label = formatted("rank {} GPU stream {}", *rank, *id);
  return thread;
}

/// A file is a header and a matrix, with a row for each context's id from 1.
void read_column(std::string_view bytes, std::uint32_t metric, const MetricColumn& column, const ContextTree& tree,
                 std::vector<ContextValue>& values) {
  constexpr std::string_view magic = "HPCPROF-metricdb__00.10b";
  constexpr std::uint64_t header_bytes = 32;
  if (!bytes.starts_with(magic)) throw Error{formatted("it does not begin with '{}'", magic)};
  const BinaryFile file{bytes, std::endian::big};
  const std::uint64_t count = file.u32(magic.size() + 4);
  if (count != column.count || column.index >= count) {
    throw Error{formatted("it has {} columns, but experiment.xml refers to number {} of {}", count, column.index,
                          column.count)};
  }
  const auto rows =
      file.checked({header_bytes, file.u32(magic.size()), count * sizeof(double)}, sizeof(double), "rows");
  for (std::uint32_t context = 0; context < tree.size(); ++context) {
    const std::uint64_t row = tree.id_of(context) - 1;
    if (row >= rows.count) throw Error{formatted("it has no row for context {}", tree.id_of(context))};
    const double value = file.f64(rows[row] + column.index * sizeof(double));
    if (is_cost(value)) values.push_back({metric, context, value});
  }
}

}  // namespace

std::vector<ThreadValues> read_metric_dbs(const Database& database,
                                          const std::map<std::uint32_t, MetricColumn>& columns, ContextTree& tree,
                                          ThreadSums& sums) {
  std::vector<ThreadValues> threads;
  std::map<std::pair<std::string, std::string>, int> seen;  // by run and label
  for (const std::string& name : database.names) {
    const auto is_here = [&](const auto& entry) { return matches_wildcard(entry.second.files, name); };
    // Archives from macOS bring a hidden "._" twin of each file.
    if (!name.ends_with(".metric-db") || name.starts_with('.') || std::ranges::none_of(columns, is_here)) continue;
    const std::string bytes = database.read(name);
    try {
      ProfileThread thread = thread_of(name);
      // Processes without ranks can have the same numbers.
      const int count = ++seen[{name.substr(0, name.find('.')), thread.label}];
      if (count > 1) append(thread.label, " #{}", count);
      std::vector<ContextValue> values;
      for (const auto& entry : columns) {
        if (is_here(entry)) read_column(bytes, entry.first, entry.second, tree, values);
        if (values.size() * sizeof(double) > bytes.size()) throw Error{"experiment.xml gives two metrics one column"};
      }
      sums.add(values);
      threads.push_back({std::move(thread), tree.own_values(std::move(values), binary_storage)});
    } catch (const Error& error) {
      throw Error{formatted("{}: {}", database.path_of(name), error.what()),
                  "without this file, ptool reads the sums over all threads from experiment.xml"};
    }
  }
  std::ranges::stable_sort(threads, {}, [](const auto& each) {
    return std::pair{each.thread.rank, each.thread.thread};
  });
  return threads;
}

}  // namespace ptool
