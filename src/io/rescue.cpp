#include "io/rescue.hpp"

#include <xxhash.h>

#include <filesystem>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"

namespace gpusort {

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
         "; copy that over it, and then remove that";
}

void refuse_half_replaced(const std::string& input, const std::string& rescue) {
  throw Error(ErrorCode::kIo, printable(input) + ": a sort was stopped while it copied over it: " +
                                  rescue_advice(rescue));
}

}  // namespace gpusort
