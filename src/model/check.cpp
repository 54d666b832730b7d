#include "model/check.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/compiler.hpp"
#include "model/program.hpp"

namespace ptool {
namespace {

using Models = std::span<const Model* const>;

[[noreturn]] void throw_unknown(const std::string& name, Models models) {
  std::vector<std::string> known;
  for (const Model* model : models) {
    for (const auto& entry : model->events) known.push_back(entry.first);
    for (const auto& entry : model->definitions) known.push_back(entry.first);
    for (const ModelMetric& metric : model->metrics) known.push_back(metric.name);
  }
  throw Error{formatted("unknown name '{}'", name), suggest(name, known)};
}

/// Returns the names that it uses.
std::vector<std::string> check_formula(const std::string& text, Models models) {
  std::vector<std::string> names = names_in(parse_formula(text));
  for (const std::string& name : names) {
    const auto defines = [&](const Model* model) {
      return model->definitions.contains(name) || model->metric_index(name) >= 0 || model->find_event(name);
    };
    if (!is_constant_name(name) && std::ranges::none_of(models, defines)) throw_unknown(name, models);
  }
  return names;
}

void check_threshold(const std::string& text, Models models) {
  compile_on_values(parse_formula(text), [&](const std::string& name, bool /*over*/) {
    const auto has_metric = [&](const Model* model) { return model->metric_index(name) >= 0; };
    if (name != "value" && std::ranges::none_of(models, has_metric)) throw_unknown(name, models);
    return 0U;
  });
}

/// A generation may inherit definitions that it neither uses nor has the events for, so only those in use are checked.
void check_model(const Model& model, Models models, std::span<const std::string> files) {
  const auto is_checked = [&](const Definition& each) {
    return files.empty() || std::ranges::count(files, each.file) > 0;
  };
  std::vector<std::string> used;
  for (const auto& [name, definition] : model.definitions) {
    if (!files.empty() && is_checked(definition)) used.push_back(name);
  }
  const auto check = [&](const std::string& name, const Definition& definition) {
    with_context(formatted("{}: {}", definition.file, name),
                 [&] { std::ranges::copy(check_formula(definition.text, models), std::back_inserter(used)); });
  };
  for (const ModelMetric& metric : model.metrics) {
    if (is_checked(metric.formula)) check(metric.name, metric.formula);
    if (metric.threshold.empty() || !(metric.from_user || is_checked(metric.formula))) continue;
    with_context(formatted("{}: {}: threshold", metric.formula.file, metric.name),
                 [&] { check_threshold(metric.threshold, models); });
  }
  for (std::set<std::string> done; !used.empty();) {
    const auto found = model.definitions.find(used.back());
    used.pop_back();
    if (found != model.definitions.end() && is_checked(found->second) && done.insert(found->first).second) {
      check(found->first, found->second);
    }
  }
}

}  // namespace

void check_models(std::span<const Model* const> models, std::span<const std::string> files) {
  for (const Model* model : models) check_model(*model, models, files);
}

}  // namespace ptool
