#include "cli/profile_options.hpp"

#include <algorithm>
#include <limits>

#include "base/file.hpp"

namespace ptool {
namespace {

using Kind = ProfileListing::Kind;

constexpr std::string_view profile_usage = R"(Usage: ptool profile [options] INPUT
       ptool profile [options] -- COMMAND...

Shows where in the code the cost is. INPUT is an HPCToolkit database, perf.data, the text of 'perf script', or folded
stacks; - is standard input. A COMMAND is first recorded with perf, and the results then go to standard error.
)";

Detail detail_option(const std::string& text) {
  if (text == "function") return Detail::function;
  if (text == "loop") return Detail::loop;
  if (text == "line") return Detail::line;
  throw Error{formatted("expected function, loop or line, not '{}'", text)};
}

std::vector<int> id_list_option(const std::string& text) {
  constexpr int highest_process_id = 1 << 22;
  auto ids = parse_number_list(text, highest_process_id);
  if (!ids || ids->empty()) throw Error{formatted("expected numbers such as 0,2-5, not '{}'", text)};
  return std::move(*ids);
}

void add_view_options(OptionParser& parser, ProfileOptions& options) {
  ViewOptions& view = options.view;
  parser.group("What to look at");
  parser.value("--by", "LEVEL", "function (default), loop or line",
               [&view](const std::string& text) { view.tree.detail = detail_option(text); });
  parser.flag("--no-inline", "count inlined code as its caller's", [&view] { view.tree.inlined = false; });
  parser.value("--metric", "NAME", "rank and size by this metric", view.metric);
  parser.value("--derive", "NAME=FORMULA", "add a metric, such as CPI=cycles/instructions",
               [&view](const std::string& text) { view.definitions.push_back(text); });
  parser.value("--rank,--pid", "LIST", "only these ranks or processes",
               [&view](const std::string& text) { view.ranks = id_list_option(text); });
  parser.value("--thread,--tid", "LIST", "only these threads",
               [&view](const std::string& text) { view.threads = id_list_option(text); });
  parser.flag("--per-rank", "keep ranks apart, and show their imbalance", [&view] { view.tree.split = Split::rank; });
  parser.flag("--per-thread", "the same for threads", [&view] { view.tree.split = Split::thread; });
  parser.value("--diff", "OLD", "show what has changed since this profile", options.old_input);
  parser.flag("--normalize", "with --diff, scale OLD to the new total", view.normalize);
}

void choose_listing(ProfileListing& listing, Kind kind, const std::string& subject = {}) {
  if (listing.kind != Kind::hot_spots) {
    throw Error{"only one of --callers, --callees, --hot-path and --list-metrics can be given"};
  }
  if (subject.empty() && (kind == Kind::callers || kind == Kind::callees)) throw Error{"it needs a name"};
  listing.kind = kind;
  listing.subject = subject;
}

void add_table_options(OptionParser& parser, ProfileOptions& options, Console& console) {
  ProfileListing& listing = options.listing;
  parser.group("Output");
  parser.value("--callers", "NAME", "show who calls this function",
               [&listing](const std::string& name) { choose_listing(listing, Kind::callers, name); });
  parser.value("--callees", "NAME", "show what it calls",
               [&listing](const std::string& name) { choose_listing(listing, Kind::callees, name); });
  parser.flag("--hot-path", "show the costliest chain of calls",
              [&listing] { choose_listing(listing, Kind::hot_path); });
  parser.flag("--list-metrics", "show the metrics and their totals",
              [&listing] { choose_listing(listing, Kind::metrics); });
  parser.value("--top", "N", "show this many rows", [&listing](const std::string& text) {
    listing.top = integer_option(text, 1, std::numeric_limits<int>::max());
  });
  parser.value("-x,--csv", "SEP", "write CSV with this separator",
               [&options](const std::string& text) { options.csv.emplace(separator_option(text)); });
  parser.flag("--folded", "write a line for each stack", options.folded);
  parser.value("-o,--output", "FILE", "write the table or the stacks here", options.file);
  parser.value("--title", "TEXT", "name the profile", options.title);
  parser.flag("-q,--quiet", "print no notices", console.quiet);
}

void add_graph_options(OptionParser& parser, ProfileOptions& options) {
  const auto not_empty = [](std::string& target) {
    return [&target](const std::string& text) {
      if (text.empty()) throw Error{"it needs a name"};
      target = text;
    };
  };
  parser.group("Flame graphs");
  parser.value("--svg", "FILE", "also write a flame graph", not_empty(options.svg));
  parser.value("--html", "FILE", "also write a page to explore in a browser", not_empty(options.html));
  parser.value("--color", "METRIC", "colour the frames by this metric", not_empty(options.view.color));
  parser.value("--source", "DIR", "take the page's source files from this folder", not_empty(options.source));
}

void add_record_options(OptionParser& parser, RecordRequest& record) {
  parser.group("Recording a COMMAND");
  parser.value("-e,--events", "EVENTS", "sample these, as perf names them",
               [&record](const std::string& text) { record.events.push_back(text); });
  parser.value("-F,--freq", "HZ", "take this many samples a second",
               [&record](const std::string& text) { record.frequency = integer_option(text, 1, 1'000'000); });
  parser.value("--call-graph", "METHOD", "find callers by fp (default), dwarf or lbr", record.call_graph);
  parser.value("--perf-output", "FILE", "keep the samples here", record.file);
}

void take_input(const std::vector<std::string>& words, ProfileOptions& options) {
  const RecordRequest& record = options.record;
  if (words.size() + (record.command.empty() ? 0 : 1) != 1) {
    throw Error{"profile takes one INPUT, or else a COMMAND after --", "see 'ptool profile --help'"};
  }
  if (record.file == "-") throw Error{"--perf-output needs the name of a file"};
  if (words.empty()) return;
  options.input = words.front();
  if (record != RecordRequest{}) {
    throw Error{"-e, -F, --call-graph and --perf-output are for recording a COMMAND",
                "put -- before a command; to choose among a profile's events, use --metric"};
  }
}

void check_graph_options(const ProfileOptions& options) {
  if (!options.source.empty() && options.html.empty()) throw Error{"--source needs --html"};
  if (!options.source.empty() && !is_folder(options.source)) {
    throw Error{formatted("--source: {} is not a folder", options.source)};
  }
  if (options.svg == "-" && options.html == "-") throw Error{"only one of --svg and --html can go to standard output"};
  if (options.view.color.empty()) return;
  if (options.svg.empty() && options.html.empty()) throw Error{"--color needs --svg or --html"};
  if (!options.old_input.empty()) throw Error{"--diff colours the frames by their change", "leave out --color"};
}

void check_combination(ProfileOptions& options) {
  Kind& kind = options.listing.kind;
  const bool compares = !options.old_input.empty();
  if (options.view.normalize && !compares) throw Error{"--normalize needs --diff"};
  if (options.folded && (options.csv || kind != Kind::hot_spots)) {
    throw Error{"--folded takes the place of a table", "leave out -x and the options that choose one"};
  }
  if (compares && kind != Kind::hot_spots) throw Error{"--diff has a table of its own, so no other can be chosen"};
  if (compares && options.old_input == "-" && options.input == "-") {
    throw Error{"only one of the two profiles can come from standard input"};
  }
  if (compares) kind = Kind::changes;
  if (kind == Kind::hot_spots && options.view.tree.split != Split::none) kind = Kind::spread;
}

}  // namespace

ProfileOptions parse_profile_options(Arguments arguments, Console& console) {
  ProfileOptions options;
  OptionParser parser{std::string{profile_usage}};
  add_view_options(parser, options);
  add_table_options(parser, options, console);
  add_graph_options(parser, options);
  add_record_options(parser, options.record);
  const auto divider = std::ranges::find(arguments, "--");
  if (divider != arguments.end()) options.record.command.assign(divider + 1, arguments.end());
  take_input(parser.parse({arguments.begin(), divider}, OptionParser::Words::anywhere), options);
  check_combination(options);
  check_graph_options(options);
  return options;
}

}  // namespace ptool
