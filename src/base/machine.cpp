#include "base/machine.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "base/slurm.hpp"

namespace gpusort {
namespace {

/// Returns the `index`-th word of a file, if it is a number that is not negative.
std::optional<u64> read_number(const std::string& path, int index = 0) {
  std::ifstream file(path);
  std::string skipped;
  while (index-- > 0) file >> skipped;
  long long number = 0;
  if (file >> number && number >= 0) return number;
  return std::nullopt;
}

/// Returns the number that follows the word `name` in a file.
std::optional<u64> read_field(const std::string& path, const std::string& name) {
  std::ifstream file(path);
  u64 number = 0;
  for (std::string word; file >> word;) {
    if (word == name && file >> number) return number;
  }
  return std::nullopt;
}

/// Returns the folders, each ending in "/", of this process's cgroups and all their ancestors:
/// those of version 2, and those of version 1 for `controller`.
std::vector<std::string> cgroup_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) {
      continue;
    }
    const std::string mount = root + "/sys/fs/cgroup" + (version_2 ? "" : "/" + controller);
    if (!path.ends_with('/')) path += '/';
    for (std::size_t end = 0; end < path.size(); ++end) {
      if (path[end] == '/') folders.push_back(mount + path.substr(0, end + 1));
    }
  }
  return folders;
}

u64 physical_memory() { return static_cast<u64>(::sysconf(_SC_PHYS_PAGES)) * ::getpagesize(); }

/// Names a cgroup by its inode, since each container sees its own cgroup at the same path.
std::string cgroup_name(const std::string& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return "cgroup";
  return "cgroup-" + std::to_string(status.st_dev) + '-' + std::to_string(status.st_ino);
}

/// The tightest of the machine and the cgroups. Of two equal limits, the outer one binds.
MemoryBound kernel_memory_bound(const std::string& root) {
  constexpr u64 kNoLimit = u64{1} << 62;  // cgroup v1 shows "no limit" as a larger number.
  MemoryBound bound{
      read_field(root + "/proc/meminfo", "MemAvailable:").value_or(physical_memory() / kKiB) * kKiB,
      "machine"};
  for (const std::string& folder : cgroup_folders(root, "memory")) {
    const auto apply_limit = [&](const char* limit_file, const char* usage_file,
                                 const std::string& prefix) {
      const std::optional<u64> limit = read_number(folder + limit_file);
      if (!limit || *limit >= kNoLimit) return;
      const u64 usage = read_number(folder + usage_file).value_or(0);
      const u64 cache = read_field(folder + "memory.stat", prefix + "inactive_file").value_or(0) +
                        read_field(folder + "memory.stat", prefix + "active_file").value_or(0);
      const u64 held = usage - std::min(usage, cache);
      const u64 available = *limit - std::min(*limit, held);
      if (available < bound.available) bound = {available, cgroup_name(folder)};
    };
    apply_limit("memory.max", "memory.current", "");
    apply_limit("memory.high", "memory.current", "");  // Above it, the kernel throttles the group.
    apply_limit("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
  }
  return bound;
}

}  // namespace

unsigned available_threads(const std::string& root) {
  cpu_set_t mask;
  u64 threads = ::sched_getaffinity(0, sizeof mask, &mask) == 0
                    ? CPU_COUNT(&mask)
                    : std::thread::hardware_concurrency();
  const auto apply_quota = [&](std::optional<u64> quota, std::optional<u64> period) {
    if (quota && period > 0U) threads = std::min(threads, ceil_div(*quota, period.value_or(1)));
  };
  for (const std::string& folder : cgroup_folders(root, "cpu")) {
    apply_quota(read_number(folder + "cpu.max"), read_number(folder + "cpu.max", 1));
    apply_quota(read_number(folder + "cpu.cfs_quota_us"),
                read_number(folder + "cpu.cfs_period_us"));
  }
  return static_cast<unsigned>(std::max<u64>(threads, 1));
}

u64 available_memory(const std::string& root) { return kernel_memory_bound(root).available; }

MemoryBound memory_bound(const std::string& root) {
  MemoryBound bound = kernel_memory_bound(root);
  const SlurmJob job = slurm_job();
  if (job.memory_bytes < bound.available) bound = {job.memory_bytes, "slurm-" + job.id};
  return bound;
}

u64 mappable_memory() {
  u64 mappable = physical_memory();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    // Take a quarter of the limit, since thread stacks and malloc's arenas use addresses too.
    if (::getrlimit(resource, &limit) == 0) mappable = std::min<u64>(mappable, limit.rlim_cur / 4);
  }
  return mappable;
}

bool machine_has_gpu() {
  // WSL and Jetson boards show their GPU by the second and the third path.
  return ::access("/dev/nvidiactl", F_OK) == 0 ||
         ::access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0 || ::access("/dev/nvmap", F_OK) == 0;
}

u64 draw_token() {
  std::random_device random;
  return u64{random()} << 32 | random();
}

u64 spare_descriptors(u64 wanted) {
  const long limit = ::sysconf(_SC_OPEN_MAX);
  u64 spare = 0;
  for (int descriptor = 0; descriptor < limit && spare < wanted; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) ++spare;
  }
  return spare;
}

}  // namespace gpusort
