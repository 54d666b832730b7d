#include "measure/access.hpp"

#include <linux/perf_event.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/format.hpp"
#include "counters/counter_group.hpp"

namespace ptool {
namespace {

/// The highest perf_event_paranoid that allows each Reach.
int paranoid_for(Reach reach) { return 2 - static_cast<int>(reach); }

std::string_view describe(Reach reach) {
  constexpr std::array<std::string_view, 3> what{"counting at all", "counting in the kernel",
                                                 "counting the whole system"};
  return what.at(static_cast<std::size_t>(reach));
}

std::string_view hypervisor_remedy(std::string_view platform) {
  if (platform.find("Amazon") != std::string_view::npos) {
    return "on EC2, use a whole-socket or .metal size, or an instance of generation 7 or later";
  }
  if (platform.find("Google") != std::string_view::npos) {
    return "on Google Cloud, create the VM with --performance-monitoring-unit=standard";
  }
  if (platform.find("VMware") != std::string_view::npos) {
    return "in VMware, turn on 'Virtualize CPU performance counters' (vpmc.enable = \"TRUE\")";
  }
  if (platform.find("Microsoft") != std::string_view::npos) {
    return "in Hyper-V, run Set-VMProcessor -VMName NAME -Perfmon @(\"pmu\")";
  }
  return "have the hypervisor pass them through (QEMU: -cpu host,pmu=on; libvirt: <pmu state='on'/>; Google Cloud: "
         "--performance-monitoring-unit=standard; EC2: a whole-socket or .metal size)";
}

}  // namespace

std::optional<Obstacle> check_permission(Kernel& kernel, Reach reach, const Machine& machine, const std::string& root) {
  const std::array config{CounterConfig{.type = PERF_TYPE_SOFTWARE,
                                        .config = {PERF_COUNT_SW_DUMMY},
                                        .mode = reach == Reach::own_tasks ? Mode::all : Mode::user}};
  const int cpu = machine.cpus.empty() ? 0 : machine.cpus.front().number;
  const CounterTarget target = reach == Reach::system ? CounterTarget{.cpu = cpu} : CounterTarget{.pid = 0};
  const int error = CounterGroup{kernel, config, target, Scheduling::rotating}.error();
  if (error == 0) return std::nullopt;
  return explain_refusal(error, reach, read_perf_settings(root));
}

Obstacle explain_refusal(int error, Reach reach, const PerfSettings& settings) {
  const bool forbidden = error == EACCES || error == EPERM;
  // The paranoid level gives EACCES, and only a filter gives EPERM or ENOSYS on a kernel that has perf events.
  const bool too_paranoid = error == EACCES && settings.paranoid > paranoid_for(reach);
  if (too_paranoid) {
    const std::string capability =
        settings.paranoid > 2 ? "SYS_ADMIN" : "PERFMON";  // Debian's level 3 heeds only the first
    return {
        formatted("kernel.perf_event_paranoid is {}, which forbids {}", settings.paranoid.value_or(0), describe(reach)),
        formatted("run 'sudo sysctl kernel.perf_event_paranoid={}'{}, or run ptool as root{}",
                  std::min(paranoid_for(reach), 1), settings.container ? " on the host" : "",
                  settings.container ? " with --cap-add " + capability : "")};
  }
  if (settings.seccomp_filter && (forbidden || error == ENOSYS)) {
    return {formatted("a seccomp filter{} blocks perf_event_open", settings.container ? " of this container" : ""),
            settings.container
                ? "start the container with --cap-add PERFMON (Kubernetes: securityContext.capabilities.add: [PERFMON])"
                : "allow the system call (systemd: SystemCallFilter=perf_event_open)"};
  }
  if (!settings.paranoid || error == ENOSYS) {
    return {"this kernel has no perf events",
            "use a kernel built with CONFIG_PERF_EVENTS, outside any sandbox that stands in for one"};
  }
  if (forbidden) {
    return {formatted("a security policy forbids {}", describe(reach)),
            "look for an SELinux, AppArmor or lockdown denial in 'sudo dmesg'"};
  }
  return {system_failure("perf_event_open failed", error).what(), "look for the reason in 'sudo dmesg'"};
}

Obstacle explain_missing_pmu(const Machine& machine, const std::string& root) {
  const std::string platform = read_platform_vendor(root);
  if (machine.hypervisor || is_hypervisor_vendor(platform)) {
    return {"this virtual machine has no PMU", std::string{hypervisor_remedy(platform)}};
  }
  if (machine.pmus.empty()) return {"/sys/bus/event_source/devices is empty or missing", "mount sysfs on /sys"};
  return {"the kernel offers no PMU for this CPU",
          "look for 'Performance Events' or 'hw perfevents' in 'sudo dmesg'; a newer kernel, or a firmware setting, "
          "may be needed"};
}

}  // namespace ptool
