#include "io/rescue.hpp"

#include <sys/xattr.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <climits>
#include <filesystem>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

constexpr const char* kMark = "user.gpusort.result";

}  // namespace

std::string rescue_path(const std::string& target, const std::string& folder) {
  constexpr const char* kSuffix = ".gpusort-result";
  constexpr std::size_t kMaxNameBytes = 120;  // Some file systems allow only 143 in all.
  const std::filesystem::path path = target;
  const bool is_beside = folder == folder_of(target);
  if (is_beside && path.filename().native().size() <= kMaxNameBytes) return target + kSuffix;

  std::error_code failure;
  const std::string name = is_beside ? path.filename() : std::filesystem::canonical(path, failure);
  return folder + '/' + std::to_string(XXH3_64bits(name.data(), name.size())) + kSuffix;
}

std::string rescue_advice(const std::string& rescue) {
  return "it may be half replaced, and the whole result is in " + printable(rescue) +
         "; copy the result over it, and then remove the result";
}

void mark_half_replaced(const File& file, const std::string& rescue) {
  std::error_code failure;
  const std::string path = std::filesystem::absolute(rescue, failure);
  if (::fsetxattr(file.descriptor(), kMark, path.data(), path.size(), 0) == 0)
    ::fsync(file.descriptor());
}

void unmark_half_replaced(const File& file) { ::fremovexattr(file.descriptor(), kMark); }

std::optional<std::string> rescue_of_input(const std::string& path) {
  std::error_code failure;
  const std::string target = std::filesystem::is_symlink(path, failure)
                                 ? std::filesystem::canonical(path, failure).native()
                                 : path;
  std::string rescue = rescue_path(target, folder_of(target));
  if (status_of(rescue)) return rescue;
  std::array<char, PATH_MAX> marked{};
  const ssize_t size = ::getxattr(path.c_str(), kMark, marked.data(), marked.size());
  if (size <= 0) return std::nullopt;
  rescue.assign(marked.data(), size);
  return status_of(rescue) ? std::optional(rescue) : std::nullopt;
}

void refuse_half_replaced(const std::string& input, const std::string& rescue) {
  throw Error(ErrorCode::kIo, printable(input) + ": a sort was stopped while it copied over it: " +
                                  rescue_advice(rescue));
}

}  // namespace gpusort
