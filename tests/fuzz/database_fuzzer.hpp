#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "fuzz/fuzzer.hpp"
#include "profile/read/database.hpp"

namespace ptool::test {

/// Gives `reader` a database whose files are the parts of `input`, which lines of "====" divide.
inline void fuzz_database(std::string_view input, const std::vector<std::string>& names,
                          Profile (*reader)(const Database&, const Notify&)) {
  constexpr std::string_view divider = "\n====\n";
  std::map<std::string, std::string_view> files;
  Database database{"folder", {}, [&](const std::string& name) { return std::string{files[name]}; }};
  for (const std::string& name : names) {
    if (input.empty()) break;
    const std::string_view file = files[name] = input.substr(0, input.find(divider));
    input.remove_prefix(std::min(input.size(), file.size() + divider.size()));
    database.names.push_back(name);
  }
  Profile profile;
  try {
    profile = reader(database, [](const std::string&) {});
  } catch (const Error& error) {
    require(std::string_view{error.what()}.find("folder/") != std::string_view::npos, "an error names its file");
    return;
  }
  for (std::size_t i = 1; i < profile.nodes.size(); ++i) {
    require(profile.nodes[i].parent < i && profile.nodes[i].frame < profile.frames.size(), "the nodes are a tree");
  }
  for (const Cost& cost : profile.costs) {
    require(cost.node < profile.nodes.size() && cost.thread < profile.threads.size() &&
                cost.metric < profile.metrics.size(),
            "a cost has a place");
    require(cost.value > 0 && std::isfinite(cost.value), "a cost is a positive number");
  }
}

}  // namespace ptool::test
