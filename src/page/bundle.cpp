#include "page/bundle.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ptool {
namespace {

std::string_view between(std::string_view text, std::string_view before, std::string_view any_after) {
  text.remove_prefix(text.find(before) + before.size());
  return text.substr(0, text.find_first_of(any_after));
}

class Bundler {
 public:
  explicit Bundler(std::span<const EmbeddedFile> files) : files_(files) {}

  void add(std::string_view name) {
    if (!added_.insert(name).second) return;
    std::string body;
    std::vector<std::string> exports;
    for (std::string_view rest = embedded_text(files_, name); !rest.empty();) {
      const bool imports = rest.starts_with("import {");
      const std::size_t end = std::min(rest.find('\n', imports ? rest.find(';') : 0), rest.size() - 1);
      std::string_view statement = rest.substr(0, end + 1);
      rest.remove_prefix(statement.size());
      if (imports) {
        const std::string_view source = between(statement, "'./", "'");
        add(source);
        append(body, "const {{{}}} = modules['{}'];\n", between(statement, "{", "}"), source);
        continue;
      }
      if (constexpr std::string_view keyword = "export "; statement.starts_with(keyword)) {
        statement.remove_prefix(keyword.size());
        exports.emplace_back(between(statement, " ", " ("));
      }
      body += statement;
    }
    append(script_, "modules['{}'] = (() => {{\n{}\nreturn {{{}}};\n}})();\n", name, body, join(exports, ", "));
  }

  std::string take() { return std::move(script_); }

 private:
  std::span<const EmbeddedFile> files_;
  std::set<std::string_view> added_;
  std::string script_ = "const modules = {};\n";
};

}  // namespace

std::string bundle_script(std::span<const EmbeddedFile> files, std::string_view entry) {
  Bundler bundler{files};
  bundler.add(entry);
  return bundler.take();
}

std::string_view embedded_text(std::span<const EmbeddedFile> files, std::string_view name) {
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  if (file == files.end()) throw std::logic_error{formatted("the file {} is not built in", name)};
  return file->text;
}

}  // namespace ptool
