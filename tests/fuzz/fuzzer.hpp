#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"

/// libFuzzer's entry point. Whatever the input, a parser may only accept it or throw Error.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size);  // NOLINT(*-identifier-naming)

namespace ptool::test {

/// False if `action` throws Error.
template <typename Action>
bool accepts(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return false;
  }
  return true;
}

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not true that %s\n", claim);
  std::abort();
}

}  // namespace ptool::test
