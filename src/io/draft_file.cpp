#include "io/draft_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/errors.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

constexpr const char* kDraftRemedy = "free some space, and run this step again";

NewFile create_in(const std::string& folder, mode_t mode) {
  NewFile created = create_unnamed(folder, mode);
  if (created.descriptor < 0) throw_system_error(errno, folder, "create a file", kDraftRemedy);
  return created;
}

}  // namespace

DraftFile::DraftFile(const std::string& folder, mode_t mode)
    : DraftFile(create_in(folder, mode), folder) {}

DraftFile::DraftFile(NewFile created, const std::string& folder)
    : hidden_path_(std::move(created.path)),
      file_(created.descriptor, "a new file in " + folder, kDraftRemedy) {}

void DraftFile::link_as(const std::string& path, bool sync) const {
  file_.settle(sync);
  const bool is_linked = hidden_path_.get().empty()
                             ? file_.try_link(path)
                             : ::link(hidden_path_.get().c_str(), path.c_str()) == 0;
  if (!is_linked && errno != EEXIST) throw_system_error(errno, path, "link", kDraftRemedy);
  if (sync) sync_folder(std::filesystem::path(path).parent_path());
}

}  // namespace gpusort
