#include "io/space.hpp"

#include <algorithm>
#include <vector>

#include "base/machine.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

/// Below this size a sort ends within its first second anyway, and is not held up by checks.
constexpr u64 kMinCheckedBytes = kMiB;

}  // namespace

u64 free_space(const std::string& path) {
  const FileSystem system = FileSystem::of(path);
  return std::min(system.most_free_bytes, system.in_memory ? available_memory() : kUnlimited);
}

void check_space(const SpaceNeed& need, u64 free,
                 const std::function<void(const std::string&)>& note) {
  if (free >= need.bytes) return;
  const std::string fact =
      printable(need.path) + " has " + format_size(free) + " free and this sort ";
  const std::optional<File> place =
      free < need.least_bytes ? try_open_folder(need.path) : std::nullopt;
  if (free < need.least_bytes && !(place && may_be_compressed(place->descriptor()))) {
    throw Error(ErrorCode::kNoSpace,
                fact + "needs " + format_size(need.bytes) + " there; " + need.remedy);
  }
  note(fact + "may need up to " + format_size(need.bytes) + " there");
}

void check_space(std::span<const SpaceNeed> needs,
                 const std::function<void(const std::string&)>& note) {
  std::vector<SpaceNeed> sums;
  for (const SpaceNeed& need : needs) {
    if (need.bytes < kMinCheckedBytes) continue;
    const auto sum = std::ranges::find_if(
        sums, [&](const SpaceNeed& other) { return share_file_system(need.path, other.path); });
    if (sum == sums.end()) {
      sums.push_back(need);
      continue;
    }
    sum->bytes += need.bytes;
    sum->least_bytes += need.least_bytes;
  }
  for (const SpaceNeed& sum : sums) check_space(sum, free_space(sum.path), note);
}

bool share_file_system(const std::string& path, const std::string& other) {
  const std::optional<struct stat> first = status_of(path);
  const std::optional<struct stat> second = status_of(other);
  return first && second && first->st_dev == second->st_dev;
}

}  // namespace gpusort
