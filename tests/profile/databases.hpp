#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Builders of small HPCToolkit databases.
namespace ptool::test {

/// An experiment.xml with the procedures 1 main, 2 solve<int>, 3 dot and 4, which has no name; the files 1 main.c and
/// 2 vec.h; and the module 1 /bin/app.
std::string experiment_xml(std::string_view metrics, std::string_view tree, std::string_view columns = {});

/// A metric-db file with one column.
std::string metric_db(const std::vector<double>& rows);

/// Writes little-endian fields.
void overwrite(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t size = 8);

/// A version 4 database, with the one metric "CPUTIME (sec)", the module /bin/app and the file main.c.
struct Version4 {
  enum Relation : std::uint8_t { nested, called, inlined };
  enum Type : std::uint8_t { function, loop, line, instruction };
  enum IdKind : std::uint8_t { node, rank, thread, gpu_stream };

  struct Context {
    std::uint32_t id = 0;
    std::uint32_t parent = 0;  ///< 1 is the entry point, "main thread".
    Relation relation = nested;
    Type type = function;
    std::uint32_t place = 0;  ///< A line, or an instruction's address.
    std::string name;
  };
  using Values = std::map<std::uint32_t, double>;  ///< Inclusive, by the context's id.
  struct Thread {
    std::vector<std::pair<IdKind, std::uint32_t>> ids;
    Values values;
  };

  std::vector<Context> contexts;  ///< Parents first.
  std::vector<Thread> threads;
  Values summary;  ///< The threads' sums, if empty.

  /// `records` receives the offset of each context, by its id.
  std::string meta_db(std::map<std::uint32_t, std::size_t>* records = nullptr) const;
  [[nodiscard]] std::string profile_db() const;
};

}  // namespace ptool::test
