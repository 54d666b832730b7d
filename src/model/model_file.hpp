#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"
#include "model/model.hpp"

// Reads ptool's own JSON; docs/model-format.md has the format.
namespace ptool {

inline constexpr int model_format_version = 1;

/// Applies a built-in model, such as "intel/skylake", and those that it extends. The caller finishes the model.
void apply_builtin_model(std::string_view name, Model& model);

/// Applies a user's file. Throws Error naming the file, the metric and the cause.
void apply_user_model(const std::string& file, std::string_view json, Model& model);

/// A built-in model, finished.
Model builtin_model(std::string_view name);

/// A row of the built-in table of CPUs.
struct KnownCpu {
  struct Core {
    std::string pmu;  ///< "cpu", or a hybrid part's "cpu_core" and so on.
    std::string model;
  };

  std::string name;
  std::vector<std::string> aliases;
  std::string title;
  Vendor vendor = Vendor::unknown;
  int family = 0;
  std::vector<int> models;
  std::vector<int> steppings;  ///< Empty for all.
  std::vector<Core> cores;

  [[nodiscard]] CpuIdentity example() const {
    return {vendor, family, models.front(), steppings.empty() ? 0xf : steppings.front()};
  }
  [[nodiscard]] bool matches(const CpuIdentity& identity) const;
};

/// The first match wins.
std::vector<KnownCpu> known_cpus();

}  // namespace ptool
