#pragma once

#include <string>

#include "gpu/gpu_log.hpp"

namespace ptool {

/// What held a run back, as far as its log can tell.
struct Limiter {
  enum class Kind { engine, cpu, both, neither, unknown };

  Kind kind = Kind::unknown;
  std::string headline;  ///< Such as "Limited by the Render/3D engine".
  std::string evidence;  ///< Whole sentences, with the figures and with what the log cannot show.
};

/// Something limits a run if it is at least 90% busy for at least half of the time.
Limiter find_limiter(const GpuLog& log);

}  // namespace ptool
