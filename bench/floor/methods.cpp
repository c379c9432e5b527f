#include "floor/methods.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "common/system.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;

std::vector<Method> tmpfs_reads(unsigned threads) {
  return {
      {Engine::kThreads, threads, 128 * kKiB},
      {Engine::kThreads, threads, 512 * kKiB},
      {Engine::kThreads, threads, 4 * kMiB},
  };
}

/// `pwrite` and `fallocate` each hold the file's lock, while faults in a mapping run side by side.
std::vector<Method> tmpfs_writes(unsigned threads) {
  return {
      {Engine::kThreads, 1, 512 * kKiB},
      {Engine::kThreads, threads, 512 * kKiB},
      {Engine::kMapping, threads, 2 * kMiB, false, Reserve::kFirst},
      {Engine::kMapping, threads, 2 * kMiB, false, Reserve::kByBlock},
      {Engine::kMapping, threads, 2 * kMiB, false, Reserve::kNever},
      {Engine::kMapping, threads, 2 * kMiB, false, Reserve::kHugePagesByBlock},
      {Engine::kMapping, threads, 8 * kMiB, false, Reserve::kHugePagesByBlock},
  };
}

std::vector<Method> disk_methods(unsigned threads, Reserve reserve) {
  return {
      {Engine::kUring, 64, 256 * kKiB, true, reserve},
      {Engine::kUring, 32, 1 * kMiB, true, reserve},
      {Engine::kUring, 8, 8 * kMiB, true, reserve},
      {Engine::kThreads, 16, 1 * kMiB, true, reserve},
      {Engine::kThreads, 4, 16 * kMiB, true, reserve},
      {Engine::kThreads, threads, 4 * kMiB, false, reserve},
  };
}

}  // namespace

std::string Method::name() const {
  std::string text = "threads";
  if (engine == Engine::kUring) text = "io_uring";
  if (engine == Engine::kMapping) text = "mapping";
  text += ", " + std::to_string(lanes) + " x " + format_size(block_size);
  if (direct) text += ", O_DIRECT";
  if (reserve == Reserve::kFirst) text += ", fallocate first";
  if (reserve == Reserve::kByBlock) text += ", fallocate by block";
  if (reserve == Reserve::kHugePagesByBlock) text += ", huge pages";
  return text;
}

std::vector<Method> methods_for(const std::string& path, Direction direction, unsigned threads) {
  struct statfs system = {};
  if (statfs(path.c_str(), &system) != 0) fail(path);
  const bool reads = direction == Direction::kRead;
  if (system.f_type == TMPFS_MAGIC) return reads ? tmpfs_reads(threads) : tmpfs_writes(threads);
  return disk_methods(threads, reads ? Reserve::kNever : Reserve::kFirst);
}

}  // namespace gpusort::bench
