#pragma once

#include <map>
#include <string>
#include <utility>

namespace ptool {

/// One opening of an i915 or xe device, as its fdinfo tells it.
struct DrmClient {
  /// Running totals for one class of engine.
  struct Use {
    double busy = 0;      ///< Nanoseconds on i915, cycles on xe.
    double cycles = 0;    ///< On xe, all that have passed.
    double capacity = 1;  ///< The engines in the class.
  };
  int pid = 0;
  std::string process;
  std::map<std::string, Use, std::less<>> engines;  ///< By the driver's name for the class.
};

/// By PCI address and client id.
using DrmClients = std::map<std::pair<std::string, std::string>, DrmClient>;

/// Those of a process and its descendants. One that was inherited belongs to the ancestor. `root` holds proc.
DrmClients read_drm_clients(const std::string& root, int pid);

}  // namespace ptool
