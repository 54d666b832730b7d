#include "profile/databases.hpp"

#include <array>
#include <bit>

#include "base/format.hpp"

namespace ptool::test {
namespace {

struct Field {
  std::uint64_t value = 0;
  std::size_t size = 8;
};

/// A version 4 file, which grows at its end.
class FileWriter {
 public:
  FileWriter(std::string_view tag, std::size_t sections) : tag_(tag), bytes_(formatted("HPCTOOLKIT{}\4", tag)) {
    bytes_.resize(16 * (sections + 1));
  }

  [[nodiscard]] std::size_t end() const { return bytes_.size(); }

  /// Returns the offset of what it added, as does text().
  std::size_t record(std::initializer_list<Field> fields) {
    const std::size_t start = end();
    for (const Field& field : fields) {
      bytes_.resize(end() + field.size);
      overwrite(bytes_, end() - field.size, field.value, field.size);
    }
    return start;
  }

  std::size_t text(std::string_view text) {
    bytes_.append(text).push_back('\0');
    return end() - text.size() - 1;
  }

  void section(std::size_t index, std::initializer_list<Field> header) {
    const std::size_t start = record(header);
    overwrite(bytes_, 16 * (index + 1), end() - start);
    overwrite(bytes_, 16 * (index + 1) + 8, start);
  }

  [[nodiscard]] std::string finish() const { return formatted("{}_{}.db", bytes_, tag_); }

 private:
  std::string tag_;
  std::string bytes_;
};

// They differ, as the two kinds of id are unrelated.
constexpr std::uint64_t thread_value_id = 3;
constexpr std::uint64_t summary_value_id = 5;

void write_metric(FileWriter& file) {
  const std::size_t scope = file.record({{file.text("execution")}, {2}});
  const std::size_t instance = file.record({{scope}, {thread_value_id}});
  const std::size_t sum = file.record({{scope}, {file.text("$$")}, {0, 2}, {summary_value_id, 6}});
  const std::size_t metric = file.record({{file.text("CPUTIME (sec)")}, {instance}, {sum}, {1, 2}, {1, 6}});
  file.section(2, {{metric}, {1, 4}, {32, 1}, {16, 1}, {24, 2}, {scope}, {1, 2}, {16, 6}});
}

/// Returns the first 32 bytes of the profile's record.
std::array<std::uint64_t, 4> write_values(FileWriter& file, const Version4::Values& values, std::uint64_t id) {
  const std::size_t start = file.end();
  for (const auto& [context, value] : values) file.record({{id, 2}, {std::bit_cast<std::uint64_t>(value)}});
  const std::size_t index = file.end();
  std::uint64_t position = 0;
  for (const auto& [context, value] : values) file.record({{context, 4}, {position++}});
  return {values.size(), start, values.size(), index};
}

}  // namespace

std::string experiment_xml(std::string_view metrics, std::string_view tree, std::string_view columns) {
  return formatted(R"(<?xml version="1.0"?>
<!DOCTYPE HPCToolkitExperiment [ <!-- an open [ and a > --> <!ELEMENT M EMPTY> ]>
<HPCToolkitExperiment version="2.2"><Header n="app"/><SecCallPathProfile><SecHeader>
<MetricTable>{}</MetricTable><MetricDBTable>{}</MetricDBTable>
<LoadModuleTable><LoadModule i="1" n="/bin/app"/></LoadModuleTable>
<FileTable><File i="1" n="main.c"/><File i="2" n="vec.h"/></FileTable>
<ProcedureTable><Procedure i="1" n="main"/><Procedure i="2" n="solve&lt;int&gt;"/><Procedure i="3" n="dot"/>
<Procedure i="4" n=""/></ProcedureTable></SecHeader>
<SecCallPathProfileData>{}</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>)",
                   metrics, columns, tree);
}

std::string metric_db(const std::vector<double>& rows) {
  std::string bytes = "HPCPROF-metricdb__00.10b";
  const auto put = [&](std::uint64_t value) {
    for (int shift = 56; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(value >> shift));
  };
  put(std::uint64_t{rows.size()} << 32U | 1U);
  for (const double value : rows) put(std::bit_cast<std::uint64_t>(value));
  return bytes;
}

void overwrite(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
}

std::string Version4::meta_db(std::map<std::uint32_t, std::size_t>* records) const {
  FileWriter file{"meta", 8};
  file.section(0, {{file.text("app")}, {0}});
  const std::size_t kinds =
      file.record({{file.text("NODE")}, {file.text("RANK")}, {file.text("THREAD")}, {file.text("GPUSTREAM")}});
  file.section(1, {{kinds}, {4}});
  write_metric(file);
  const std::size_t module = file.record({{0}, {file.text("/bin/app")}});
  const std::size_t source = file.record({{0}, {file.text("main.c")}});

  std::map<std::uint32_t, std::vector<const Context*>> children;
  std::map<std::uint32_t, std::size_t> functions;
  for (const Context& each : contexts) {
    children[each.parent].push_back(&each);
    if (each.type == function)
      functions[each.id] = file.record({{file.text(each.name)}, {module}, {0}, {source}, {each.place}});
  }
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> lists;  // bytes and offset, by parent
  const auto write_children = [&](std::uint32_t parent) {
    const std::size_t start = file.end();
    for (const Context* each : children[parent]) {
      const bool is_function = each->type == function;
      const bool has_address = each->type == instruction;
      const std::uint64_t flags = has_address ? 4 : 2;
      if (records != nullptr) (*records)[each->id] = file.end();
      file.record({{lists[each->id].first}, {lists[each->id].second}, {each->id, 4}});
      file.record(
          {{is_function ? 1 : flags, 1}, {each->relation, 1}, {each->type, 1}, {is_function ? 1U : 2U, 1}, {0}});
      if (is_function) file.record({{functions[each->id]}});
      if (!is_function) file.record({{has_address ? module : source}, {each->place}});
    }
    lists[parent] = {file.end() - start, start};
  };
  for (std::size_t i = contexts.size(); i > 0; --i) write_children(contexts[i - 1].id);
  write_children(1);
  const std::size_t entry =
      file.record({{lists[1].first}, {lists[1].second}, {1, 4}, {1, 4}, {file.text("main thread")}});
  file.section(3, {{entry}, {1, 2}, {32, 6}});
  return file.finish();
}

std::string Version4::profile_db() const {
  FileWriter file{"prof", 2};
  Values sums;
  for (const Thread& each : threads) {
    for (const auto& [context, value] : each.values) sums[context] += value;
  }
  std::vector blocks{write_values(file, summary.empty() ? sums : summary, summary_value_id)};
  std::vector<std::size_t> tuples{0};
  for (const Thread& each : threads) {
    blocks.push_back(write_values(file, each.values, thread_value_id));
    tuples.push_back(file.record({{each.ids.size()}}));
    for (const auto& [kind, id] : each.ids) file.record({{kind, 4}, {id, 4}, {0}});
  }
  const std::size_t start = file.end();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto& [values, values_at, count, index_at] = blocks[i];
    file.record({{values}, {values_at}, {count}, {index_at}, {tuples[i]}, {i == 0 ? 1U : 0U}});
  }
  file.section(0, {{start}, {blocks.size(), 4}, {48, 4}});
  return file.finish();
}

}  // namespace ptool::test
