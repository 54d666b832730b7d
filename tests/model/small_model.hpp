#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

#include "model/model_file.hpp"
#include "model/processor.hpp"

namespace ptool::test {

/// The texts applied in order, each as the file "my.json", and then treated as built in.
inline Model model_of(std::initializer_list<std::string_view> files) {
  Model model;
  for (const std::string_view json : files) apply_user_model("my.json", json, model);
  model.finish();
  for (ModelMetric& metric : model.metrics) metric.from_user = false;
  return model;
}

/// Such a model on an Intel core without SMT.
inline CoreType core_of(std::initializer_list<std::string_view> files) {
  return {.model = std::make_shared<const Model>(model_of(files)),
          .pmu = {.name = "cpu", .is_core = true},
          .vendor = Vendor::intel,
          .smt = false};
}

}  // namespace ptool::test
