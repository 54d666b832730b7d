// Stands in for libFuzzer: gives a fuzzer each file in a folder once.
#include "base/file.hpp"
#include "fuzz/fuzzer.hpp"

int main(int argc, char** argv) {
  ptool::test::require(argc == 2, "the one argument is a corpus");
  const std::string folder = std::string{argv[1]} + '/';
  const auto names = ptool::list_folder(folder);
  ptool::test::require(!names.empty(), "the corpus has files");
  for (const std::string& name : names) {
    std::fprintf(stderr, "%s\n", name.c_str());
    const std::string input = ptool::read_file(folder + name);
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
