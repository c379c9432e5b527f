#include "output/attributes.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace gpusort {
namespace {

/// Removes the default ACL that a new file inherits from its folder, since the old file may lack
/// it.
bool drop_access_list(const File& file) {
  constexpr const char* kName = "system.posix_acl_access";
  return ::fgetxattr(file.descriptor(), kName, nullptr, 0) < 0 ||
         ::fremovexattr(file.descriptor(), kName) == 0;
}

/// Copies the extended attributes that this user may copy. Returns false if an ACL could not be
/// copied.
bool copy_extended_attributes(const std::string& from, const File& to) {
  constexpr std::size_t kKernelLimit = 64 * kKiB;
  std::string names(kKernelLimit, '\0');
  std::string value(kKernelLimit, '\0');
  const ssize_t names_size = ::listxattr(from.c_str(), names.data(), names.size());
  bool has_access_lists = true;
  for (const char* name = names.data(); name < names.data() + std::max<ssize_t>(names_size, 0);
       name += std::string_view(name).size() + 1) {
    const ssize_t size = ::getxattr(from.c_str(), name, value.data(), value.size());
    const bool failed = size < 0 ? errno != ENODATA && errno != ENOTSUP
                                 : ::fsetxattr(to.descriptor(), name, value.data(), size, 0) != 0;
    if (failed && std::string_view(name).ends_with("_acl_access")) has_access_lists = false;
    if (failed && std::string_view(name) == "system.nfs4_acl") has_access_lists = false;
  }
  return has_access_lists;
}

}  // namespace

bool adopt_attributes(const File& fresh, const std::string& old_path, const struct stat& old) {
  const struct stat made = fresh.status();
  const bool has_owner = (made.st_uid == old.st_uid && made.st_gid == old.st_gid) ||
                         ::fchown(fresh.descriptor(), old.st_uid, old.st_gid) == 0;
  if (!drop_access_list(fresh) || !copy_extended_attributes(old_path, fresh)) return false;
  // If the group could not be kept, do not give its permissions to another group.
  const mode_t mode = old.st_mode & (has_owner || made.st_gid == old.st_gid ? 07777 : 0707);
  const bool has_mode =
      (fresh.status().st_mode & 07777) == mode || ::fchmod(fresh.descriptor(), mode) == 0;
  return has_owner && has_mode;
}

}  // namespace gpusort
