#include "machine/topology.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "base/format.hpp"
#include "machine/saved_text.hpp"

namespace ptool {
namespace {

/// A CPU's socket, die or core, as sysfs gives it.
struct Membership {
  int id = 0;
  int first_cpu = -1;  ///< The CPU whose list of members named this one; -1 if there was no list.
};
using Memberships = std::map<int, Membership>;

/// Reads the id and the list of members once for each group, rather than for each CPU.
Memberships read_memberships(const Sysfs& sysfs, const std::vector<int>& cpus, std::string_view id_file,
                             std::string_view list_file) {
  Memberships found;
  for (const int cpu : cpus) {
    if (found.contains(cpu)) continue;
    const auto id = sysfs.read_int(topology_path(cpu, id_file));
    if (!id) continue;
    const auto members = sysfs.read_cpu_list(topology_path(cpu, list_file));
    found[cpu] = {*id, members ? cpu : -1};
    if (!members) continue;
    for (const int member : *members) found.try_emplace(member, Membership{*id, cpu});
  }
  return found;
}

std::optional<int> id_of(const Memberships& memberships, int cpu) {
  const auto found = memberships.find(cpu);
  return found != memberships.end() ? std::optional{found->second.id} : std::nullopt;
}

/// The kernel writes -1 where the firmware gives no id; then only the lists of members tell the sockets apart.
void number_nameless(Memberships& sockets) {
  std::map<int, int> ranks;
  for (auto& [cpu, socket] : sockets) {
    if (socket.id < 0) socket.id = ranks.try_emplace(socket.first_cpu, static_cast<int>(ranks.size())).first->second;
  }
}

/// Sets `core` and `thread`. Where a socket's core ids repeat, across dies or clusters, its cores are numbered anew.
void number_cores(std::vector<Cpu>& cpus, const Memberships& cores) {
  struct Core {
    int rank = 0;
    int threads = 0;
  };
  struct Socket {
    std::map<std::tuple<int, int, int>, Core> cores;
    std::set<int> ids;
  };
  std::map<int, Socket> sockets;
  std::vector<int> ranks;
  for (Cpu& cpu : cpus) {
    const auto found = cores.find(cpu.number);
    const bool known = found != cores.end() && found->second.id >= 0;
    const Membership membership = known ? found->second : Membership{cpu.number, cpu.number};
    Socket& socket = sockets[cpu.socket];
    const Core next{.rank = static_cast<int>(socket.cores.size())};
    Core& core = socket.cores.try_emplace({cpu.die, membership.id, membership.first_cpu}, next).first->second;
    socket.ids.insert(membership.id);
    cpu.core = membership.id;
    cpu.thread = core.threads++;
    ranks.push_back(core.rank);
  }
  for (std::size_t i = 0; i < cpus.size(); ++i) {
    const Socket& socket = sockets[cpus[i].socket];
    if (socket.ids.size() != socket.cores.size()) cpus[i].core = ranks[i];
  }
}

/// The numbers of the names in a folder that are `prefix` and a number, sorted.
std::vector<int> numbered_in(const Sysfs& sysfs, std::string_view folder, std::string_view prefix) {
  std::set<int> numbers;
  for (const std::string& name : sysfs.list(std::string{folder})) {
    if (const auto number = number_after(name, prefix)) numbers.insert(*number);
  }
  return {numbers.begin(), numbers.end()};
}

void assign_nodes(const Sysfs& sysfs, std::vector<Cpu>& cpus) {
  for (const int node : numbered_in(sysfs, node_folder, "node")) {
    const std::string folder = formatted("{}/node{}", node_folder, node);
    auto members = sysfs.read_cpu_list(folder + "/cpulist");
    if (!members) members = sysfs.read_cpu_mask(folder + "/cpumap");
    if (!members) members = numbered_in(sysfs, folder, "cpu");
    for (Cpu& cpu : cpus) {
      if (cpu.node < 0 && std::ranges::binary_search(*members, cpu.number)) cpu.node = node;
    }
  }
}

}  // namespace

std::vector<int> online_cpus(const Sysfs& sysfs) {
  if (auto online = sysfs.read_cpu_list(formatted("{}/online", cpu_folder))) return std::move(*online);
  std::vector<int> cpus = numbered_in(sysfs, cpu_folder, "cpu");
  // A CPU that cannot be taken offline has no `online` file.
  std::erase_if(cpus, [&](int cpu) {
    return !sysfs.read(topology_path(cpu, "core_id")) ||
           sysfs.read(formatted("{}/cpu{}/online", cpu_folder, cpu)) == "0";
  });
  return cpus;
}

std::vector<Cpu> read_topology(const Sysfs& sysfs, const CpuInfo& info) {
  std::vector<int> numbers = online_cpus(sysfs);
  if (numbers.empty()) {
    for (const auto& [number, processor] : info.processors) numbers.push_back(number);
  }
  Memberships sockets = read_memberships(sysfs, numbers, "physical_package_id", "core_siblings_list");
  number_nameless(sockets);
  Memberships cores = read_memberships(sysfs, numbers, "core_id", "thread_siblings_list");
  const Memberships dies = read_memberships(sysfs, numbers, "die_id", "die_cpus_list");
  for (const auto& [number, processor] : info.processors) {
    if (processor.socket) sockets.try_emplace(number, Membership{*processor.socket});
    if (processor.core) cores.try_emplace(number, Membership{*processor.core});
  }

  std::vector<Cpu> cpus;
  cpus.reserve(numbers.size());
  for (const int number : numbers) {
    cpus.push_back({.number = number,
                    .socket = std::max(id_of(sockets, number).value_or(0), 0),
                    .die = std::max(id_of(dies, number).value_or(0), 0),
                    .identity = info.identity_of(number)});
  }
  number_cores(cpus, cores);
  assign_nodes(sysfs, cpus);
  return cpus;
}

}  // namespace ptool
