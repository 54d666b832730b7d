#include <sys/stat.h>

#include <cerrno>

#include "base/byte_source.hpp"
#include "cli/commands.hpp"
#include "cli/output_files.hpp"
#include "gpu/gpu_listing.hpp"
#include "gpu/read_gpu_log.hpp"

namespace ptool {
namespace {

constexpr std::string_view usage = R"(Usage: ptool gpu [options]

Reports CPU, GPU and power over time in DIR/index.html, from an intel_gpu_top log or by measuring a command.
At least one of -l, -c and -p is needed. Of -l and -c, the later one holds.
)";

struct GpuOptions {
  std::string log;
  std::string command;
  std::string perf;
  std::string title;
  std::string folder = ".";
  std::optional<double> period;  ///< In seconds.
  std::optional<FieldWriter> csv;
};

GpuOptions parse_gpu_options(Arguments arguments, Console& console) {
  GpuOptions options;
  const auto instead_of = [](std::string& other, std::string& target) {
    return [&other, &target](const std::string& text) {
      if (text.empty()) throw Error{"it is empty"};
      other.clear();
      target = text;
    };
  };
  OptionParser parser{std::string{usage}};
  parser.value("-l,--logfile", "LOG", "analyse this log", instead_of(options.command, options.log));
  parser.value("-c,--command", "CMD", "run this with sh, and measure it", instead_of(options.log, options.command));
  parser.value("-p,--perf", "FILE", "also report on perf.data, or the text of perf script", options.perf);
  parser.value("-t,--title", "TEXT", "name the report", options.title);
  parser.value("-o,--output", "DIR", "write the report here (default .)", options.folder);
  parser.value("-s,--period", "MS", "the time between samples, with -c or for a log without times",
               [&options](const std::string& text) { options.period = number_option(text, 1, 3.6e6) / 1000; });
  parser.value("-x,--csv", "SEP", "print the statistics as CSV with this separator",
               [&options](const std::string& text) { options.csv.emplace(text == "\\t" ? "\t" : text); });
  parser.flag("-q,--quiet", "print no notices", console.quiet);
  const std::vector<std::string> words = parser.parse(arguments, OptionParser::Words::anywhere);
  if (!words.empty()) {
    throw Error{formatted("'{}' belongs to no option", words.front()), "a command for -c is one word, so quote it"};
  }
  if (options.log.empty() && options.command.empty() && options.perf.empty()) {
    throw Error{"there is nothing to analyse", "give a log with -l, a command with -c, or a profile with -p"};
  }
  if (options.folder.empty()) throw Error{"-o needs the name of a folder"};
  if (options.log == "-" && options.perf == "-") throw Error{"only one of -l and -p can be standard input"};
  if (options.csv && options.log.empty() && options.command.empty()) throw Error{"-x needs -l or -c"};
  return options;
}

}  // namespace

int run_gpu(Arguments arguments, Console& console) {
  const GpuOptions options = parse_gpu_options(arguments, console);
  const GpuLog log = read_gpu_log(options.log, options.period, console.notifier());
  const std::string title = options.title.empty() ? input_name(options.log) : options.title;
  console.out.write(options.csv ? gpu_csv(log, *options.csv) : gpu_text(log, title, detect_terminal(console.out.fd())));
  return 0;
}

}  // namespace ptool
