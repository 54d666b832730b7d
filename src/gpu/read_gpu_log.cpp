#include "gpu/read_gpu_log.hpp"

namespace ptool {

GpuLog read_gpu_log(const std::string& /*path*/, std::optional<double> /*period*/, const Notify& /*notify*/) {
  throw Error{"not read yet"};
}

}  // namespace ptool
