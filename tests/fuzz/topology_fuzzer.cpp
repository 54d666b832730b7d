#include "fuzz/fuzzer.hpp"
#include "machine/read_machine.hpp"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace ptool;
  Machine machine;
  if (!test::accepts([&] { machine = parse_machine({.topology = {data, size}}); })) return 0;
  const SavedMachine saved = save_machine(machine);
  test::require(test::accepts([&] { parse_machine(saved); }), "a saved machine can be read");
  return 0;
}
