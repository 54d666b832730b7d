#include "fuzz/database_fuzzer.hpp"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ptool::test::fuzz_database({data, size}, {"meta.db", "profile.db"}, ptool::read_meta_db);
  return 0;
}
