#include "machine/drm_clients.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "machine/saved_text.hpp"
#include "machine/sysfs.hpp"

namespace ptool {
namespace {

void add_client(std::string_view fdinfo, DrmClient client, DrmClients& clients) {
  std::string_view driver;
  DrmClients::key_type identity;
  for (const std::string_view line : split(fdinfo, '\n')) {
    const std::size_t colon = line.find(':');
    const auto words = words_of(line.substr(colon + 1), 1);
    if (colon == std::string_view::npos || words.empty()) continue;
    const std::string_view key = line.substr(0, colon);
    const auto take = [&](std::string_view prefix, double DrmClient::Use::*member) {
      const auto number = key.starts_with(prefix) ? parse_unsigned(words.front()) : std::nullopt;
      if (number) client.engines[std::string{key.substr(prefix.size())}].*member = static_cast<double>(*number);
      return number.has_value();
    };
    if (key == "drm-driver") driver = words.front();
    if (key == "drm-pdev") identity.first = words.front();
    if (key == "drm-client-id") identity.second = words.front();
    if (!take("drm-engine-capacity-", &DrmClient::Use::capacity)) take("drm-engine-", &DrmClient::Use::busy);
    take("drm-cycles-", &DrmClient::Use::busy);
    take("drm-total-cycles-", &DrmClient::Use::cycles);
  }
  if ((driver == "i915" || driver == "xe") && !identity.second.empty()) clients.emplace(identity, std::move(client));
}

}  // namespace

DrmClients read_drm_clients(const std::string& root, int pid) {
  DrmClients clients;
  std::vector<int> family{pid};
  for (std::size_t i = 0; i < family.size(); ++i) {
    const std::string folder = formatted("{}/proc/{}", root, family[i]);
    for (const std::string& fd : list_folder(folder + "/fd")) {
      std::error_code closed;
      const std::string file = std::filesystem::read_symlink(formatted("{}/fd/{}", folder, fd), closed);
      if (!file.starts_with("/dev/dri/")) continue;
      add_client(text_or_empty(formatted("{}/fdinfo/{}", folder, fd)),
                 {.pid = family[i], .process = std::string{trim(text_or_empty(folder + "/comm"))}}, clients);
    }
    for (const std::string& thread : list_folder(folder + "/task")) {
      const std::string children = text_or_empty(formatted("{}/task/{}/children", folder, thread));
      for (const std::string_view word : split(children, ' ')) {
        const auto child = parse_int(word);
        if (child && std::ranges::count(family, *child) == 0) family.push_back(*child);
      }
    }
  }
  return clients;
}

}  // namespace ptool
