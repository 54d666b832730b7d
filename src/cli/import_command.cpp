#include "base/byte_source.hpp"
#include "cli/commands.hpp"
#include "cli/import_plan.hpp"
#include "cli/reporter.hpp"
#include "measure/read_ahead.hpp"

namespace ptool {

int run_import(const Options& options, Console& console) {
  const std::string& path = options.imports.front();
  Reporter reporter{options, console, console.out};
  constexpr std::size_t worth_a_thread = std::size_t{1} << 20U;
  auto source = open_import(path, options, console.notifier());
  if (file_size(path) >= worth_a_thread) source = read_ahead(std::move(source));
  const ImportPlan plan{input_name(path), source->info(), source->layout(), options, console.notifier()};
  Analyzer analyzer = plan.analyzer(source->info(), options.analysis);
  reporter.begin(source->info(), plan.processor());
  reporter.run(*source, analyzer, false);
  return 0;
}

}  // namespace ptool
