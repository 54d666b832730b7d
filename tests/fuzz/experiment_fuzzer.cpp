#include "fuzz/database_fuzzer.hpp"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ptool::test::fuzz_database({data, size},
                             {"experiment.xml", "1.a-000000-000-f-7-0.metric-db", "1.a-000001-500-f-8-0.metric-db"},
                             ptool::read_experiment_xml);
  return 0;
}
