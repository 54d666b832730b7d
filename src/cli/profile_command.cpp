#include "base/byte_source.hpp"
#include "cli/commands.hpp"
#include "cli/output_files.hpp"
#include "cli/profile_options.hpp"
#include "profile/read_profile.hpp"

namespace ptool {
namespace {

/// The files that must not be written over: the inputs, or those in their folders.
std::vector<std::string> input_files(const ProfileOptions& options) {
  std::vector<std::string> files;
  for (const std::string& input : {options.input, options.old_input}) {
    const std::string folder = database_folder(input);
    files.push_back(input);
    if (folder.empty()) continue;
    for (const std::string& name : list_folder(folder)) {
      if (name.ends_with("db") || name == "experiment.xml") files.push_back(formatted("{}/{}", folder, name));
    }
  }
  return files;
}

}  // namespace

int run_profile(Arguments arguments, Console& console) {
  const ProfileOptions options = parse_profile_options(arguments, console);
  OutputFiles files{input_files(options), console.out};
  OutputFile& results = files.open(options.file.empty() ? "-" : options.file, OutputFile::Growth::whole);

  const StackOptions reading{.source_lines = options.view.tree.detail == Detail::line, .name_modules = !options.folded};
  const Profile profile = read_profile(options.input, console.notifier(), reading);
  std::optional<Profile> old;
  if (!options.old_input.empty()) old = read_profile(options.old_input, console.notifier(), reading);
  ProfileView view = make_view(profile, old ? &*old : nullptr, options.view);
  view.title = options.title;
  if (view.title.empty()) view.title = profile.title.empty() ? input_name(options.input) : profile.title;

  if (options.folded) {
    write_folded(view, results);
  } else if (options.csv) {
    results.write(profile_csv(view, options.listing, *options.csv));
  } else {
    results.write(profile_text(view, options.listing, detect_terminal(results.fd())));
  }
  files.commit();
  return 0;
}

}  // namespace ptool
