#include <sys/mman.h>

#include <cmath>

#include "base/format.hpp"
#include "base/sink.hpp"
#include "fuzz/fuzzer.hpp"
#include "recording/recording.hpp"

namespace ptool::test {
namespace {

void check(const Layout& layout, const Counts& counts) {
  require(std::isfinite(counts.seconds) && counts.seconds >= 0, "a window has a length");
  require(counts.columns.size() <= layout.measurements.size(), "the layout has every measurement");
  for (const Column& column : counts.columns) {
    require(column.cells.size() <= layout.places.size(), "the layout has every place");
    for (const Cell& cell : column.cells) {
      require(std::isfinite(cell.value) && std::isfinite(cell.seconds), "counts and times are finite");
      require(cell.share == Cell::absent || (cell.share >= 0 && cell.share <= 1), "a share is from 0 to 1");
    }
  }
}

void read_all(std::string_view bytes) {
  const Descriptor file{::memfd_create("recording", MFD_CLOEXEC)};
  require(static_cast<bool>(file), "a file can be made in memory");
  FileSink{file.get(), "the recording"}.write(bytes);
  accepts([&] {
    const auto source = open_recording({formatted("/proc/self/fd/{}", file.get())}, [](const std::string&) {});
    while (const Counts* counts = source->next()) check(source->layout(), *counts);
  });
}

}  // namespace
}  // namespace ptool::test

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes{data, size};
  const bool would_start_perf = bytes.starts_with("PERFILE2") || bytes.starts_with("2ELIFREP");
  if (!would_start_perf) ptool::test::read_all(bytes);
  return 0;
}
