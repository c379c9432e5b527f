#include "io/file_system.hpp"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <fstream>

namespace gpusort {
namespace {

// Older headers lack these.
constexpr u32 kZfsMagic = 0x2FC12FC1;
constexpr u32 kBcachefsMagic = 0xCA451A4E;

FileSystem describe(const struct statfs& system) {
  const auto type = static_cast<u32>(system.f_type);
  const auto bytes = [&](u64 blocks) {
    return system.f_blocks == 0 ? kUnlimited : blocks * system.f_frsize;
  };
  const bool has_reserve = type == EXT4_SUPER_MAGIC && ::geteuid() == 0;
  const bool always_clones = type == BTRFS_SUPER_MAGIC || type == kBcachefsMagic;
  return {.free_bytes = bytes(system.f_bavail),
          .most_free_bytes = bytes(has_reserve ? system.f_bfree : system.f_bavail),
          .in_memory = type == TMPFS_MAGIC || type == RAMFS_MAGIC,
          .copies_on_write = always_clones || type == kZfsMagic,
          .always_clones = always_clones};
}

/// A subvolume's device number is in no table of mounts, so any btrfs mount counts.
bool has_compressing_btrfs_mount() {
  std::ifstream mounts("/proc/self/mounts");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t type = line.find(" btrfs ");
    if (type != std::string::npos && line.find(",compress", type) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

FileSystem FileSystem::of(int descriptor) {
  struct statfs system{};
  return ::fstatfs(descriptor, &system) == 0 ? describe(system) : FileSystem{};
}

FileSystem FileSystem::of(const std::string& path) {
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 ? describe(system) : FileSystem{};
}

bool may_be_compressed(int descriptor) {
  struct statfs system{};
  if (::fstatfs(descriptor, &system) != 0 || !describe(system).copies_on_write) return false;
  if (static_cast<u32>(system.f_type) != BTRFS_SUPER_MAGIC) return true;
  long flags = 0;
  ::ioctl(descriptor, FS_IOC_GETFLAGS, &flags);
  return (flags & FS_COMPR_FL) != 0 || has_compressing_btrfs_mount();
}

}  // namespace gpusort
