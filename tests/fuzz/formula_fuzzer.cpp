#include "fuzz/fuzzer.hpp"
#include "model/formula.hpp"
#include "model/model_file.hpp"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace ptool;
  const std::string_view text{data, size};
  test::accepts([&] { names_in(parse_formula(text)); });
  test::accepts([&] {
    Model model;
    apply_user_model("fuzz.json", text, model);
    model.finish();
    for (const ModelMetric& metric : model.metrics) parse_formula(metric.formula.text);
  });
  return 0;
}
