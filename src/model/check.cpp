#include "model/check.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "model/compiler.hpp"
#include "model/program.hpp"

namespace ptool {
namespace {

[[noreturn]] void throw_unknown(const std::string& name, std::span<const Model* const> models) {
  std::vector<std::string> known;
  for (const Model* model : models) {
    for (const auto& entry : model->events) known.push_back(entry.first);
    for (const auto& entry : model->definitions) known.push_back(entry.first);
    for (const ModelMetric& metric : model->metrics) known.push_back(metric.name);
  }
  throw Error{formatted("unknown name '{}'", name), suggest(name, known)};
}

void check_formula(const std::string& text, std::span<const Model* const> models) {
  for (const std::string& name : names_in(parse_formula(text))) {
    const auto defines = [&](const Model* model) {
      return model->definitions.contains(name) || model->metric_index(name) >= 0 || model->find_event(name);
    };
    if (!is_constant_name(name) && std::ranges::none_of(models, defines)) throw_unknown(name, models);
  }
}

void check_threshold(const std::string& text, std::span<const Model* const> models) {
  compile_on_values(parse_formula(text), [&](const std::string& name, bool /*over*/) {
    const auto has_metric = [&](const Model* model) { return model->metric_index(name) >= 0; };
    if (name != "value" && std::ranges::none_of(models, has_metric)) throw_unknown(name, models);
    return 0U;
  });
}

}  // namespace

void check_models(std::span<const Model* const> models, std::span<const std::string> files) {
  const auto is_checked = [&](const Definition& each) {
    return files.empty() || std::ranges::count(files, each.file) > 0;
  };
  for (const Model* model : models) {
    for (const auto& entry : model->definitions) {
      if (!is_checked(entry.second)) continue;
      with_context(formatted("{}: {}", entry.second.file, entry.first),
                   [&] { check_formula(entry.second.text, models); });
    }
    for (const ModelMetric& metric : model->metrics) {
      if (!metric.from_user && !is_checked(metric.formula)) continue;
      with_context(formatted("{}: {}", metric.formula.file, metric.name), [&] {
        check_formula(metric.formula.text, models);
        if (!metric.threshold.empty()) with_context("threshold", [&] { check_threshold(metric.threshold, models); });
      });
    }
  }
}

}  // namespace ptool
