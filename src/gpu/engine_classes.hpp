#pragma once

#include <array>
#include <string_view>

namespace ptool {

struct EngineClass {
  std::string_view kernel_name;  ///< In i915's events and xe's fdinfo.
  std::string_view i915_fdinfo_name;
  std::string_view name;  ///< As intel_gpu_top has it.
};

/// Both drivers number them in this order.
inline constexpr std::array<EngineClass, 5> engine_classes{{{"rcs", "render", "Render/3D"},
                                                            {"bcs", "copy", "Blitter"},
                                                            {"vcs", "video", "Video"},
                                                            {"vecs", "video-enhance", "VideoEnhance"},
                                                            {"ccs", "compute", "Compute"}}};

}  // namespace ptool
