#pragma once

#include <cstdlib>
#include <string>

namespace ptool {

/// An empty variable counts as unset.
inline std::string variable_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

inline std::string perf_program() { return variable_or("PERF", "perf"); }

}  // namespace ptool
