#include "cluster/part_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "cluster/work_folder.hpp"
#include "gpusort/text.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"
#include "job/identity.hpp"
#include "output/attributes.hpp"

namespace gpusort {
namespace {

constexpr const char* kPartStem = "part-";

}  // namespace

void PartFolder::check_old_parts(const std::vector<std::string>& inputs) const {
  std::set<std::pair<dev_t, ino_t>> own;
  for (const std::string& part : parts()) {
    const std::optional<struct stat> status = status_of(part);
    if (status && S_ISDIR(status->st_mode)) throw_system_error(EISDIR, part, "replace");
    if (status) own.emplace(status->st_dev, status->st_ino);
  }
  for (const std::string& input : inputs) {
    const std::optional<struct stat> status = own.empty() ? std::nullopt : status_of(input);
    if (!status || !own.contains({status->st_dev, status->st_ino})) continue;
    throw Error(ErrorCode::kInvalidArgument,
                printable(input) +
                    ": it is a part of the output, and parts cannot all be replaced at "
                    "once; name another folder with " +
                    mention(Setting::kOutput));
  }
}

void PartFolder::create() const {
  create_folder(path_);
  const DraftFile probe(path_, 0600);
}

std::string PartFolder::hidden_folder(const SortIdentity& identity) const {
  return path_ + partial_output_name(identity);
}

std::vector<std::string> PartFolder::parts() const {
  std::vector<std::string> paths;
  for (const std::string& name : names_in(path_)) {
    if (number_in(name, kPartStem)) paths.push_back(path_ + name);
  }
  std::ranges::sort(paths);
  return paths;
}

void PartFolder::replace_parts(std::span<const std::string> slices, bool sync) const {
  std::set<std::string> own;
  for (const std::string& slice : slices) {
    const std::string& part = *own.insert(path_ + numbered(kPartStem, own.size())).first;
    if (const std::optional<struct stat> old = status_of(part))
      std::ignore = adopt_attributes(File::open(slice, O_RDONLY), part, *old);
    const HiddenPath link(slice.substr(0, slice.rfind('/')), [&](const std::string& name) {
      return ::link(slice.c_str(), name.c_str()) == 0;
    });
    if (link.get().empty() || ::rename(link.get().c_str(), part.c_str()) != 0)
      throw_system_error(errno, part, "create");
  }
  for (const std::string& part : parts()) {
    if (!own.contains(part)) remove_file(part);
  }
  if (!sync) return;
  sync_folder(path_);
  if (const std::optional<File> folder = try_open_folder(path_)) sync_way_to(*folder);
}

}  // namespace gpusort
