#include "output/draft_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"
#include "io/output_file.hpp"
#include "output/attributes.hpp"
#include "output/signal_hold.hpp"

namespace gpusort {
namespace {

/// Returns the status of the old file `path`, if there is one. Throws if it may not be replaced.
std::optional<struct stat> check_old_file(const std::string& path) {
  const std::optional<struct stat> old = status_if_present(path);
  if (old && !S_ISREG(old->st_mode))
    throw_system_error(S_ISDIR(old->st_mode) ? EISDIR : EEXIST, path, "replace");
  if (old && ::eaccess(path.c_str(), W_OK) != 0) throw_system_error(errno, path, "write");
  return old;
}

}  // namespace

DraftFolder::DraftFolder(NamePattern pattern, Setup setup)
    : pattern_(std::move(pattern)),
      setup_(std::move(setup)),
      lock_(MachineLock::try_take(setup_.path.substr(setup_.path.rfind('/') + 1))),
      labels_(setup_.path, kMemoryBytes) {
  const auto hold = hold_off_abandoning();
  try_remove_all(setup_.path);
  if (::mkdir(setup_.path.c_str(), 0700) != 0)
    throw_system_error(errno, folder_of(setup_.path), "create a file", output_remedy());
}

DraftFolder::~DraftFolder() {
  spares_.reset();
  drafts_.clear();
  remove();
}

void DraftFolder::remove() const noexcept {
  try {
    if (!has_old_files_) try_remove_all(setup_.path);
  } catch (const std::exception&) {
    return;  // The folder stays, and is hidden.
  }
}

File DraftFolder::create(const std::string& label) {
  const std::string target = pattern_.path_for(label);
  const std::optional<struct stat> old = check_old_file(target);
  labels_.append(as_bytes(label));

  const int creation = spares_ && spares_->try_move_to(new_path(label)) ? 0 : O_CREAT | O_EXCL;
  const auto hold = hold_off_abandoning();
  const int descriptor =
      ::open(new_path(label).c_str(), O_RDWR | O_CLOEXEC | creation, old ? 0600 : 0666);
  if (descriptor < 0 && errno == EEXIST)
    throw FileError(ErrorCode::kBadInput, target, "two groups have this name",
                    "give the key a type such as text if they differ in kind, or choose another "
                    "file system if they differ in case");
  if (descriptor < 0) throw_system_error(errno, target, "create", output_remedy());
  File draft(descriptor, target, output_remedy());
  if (old) std::ignore = adopt_attributes(draft, target, *old);
  return draft;
}

void DraftFolder::keep(File draft) {
  if (!setup_.sync) return draft.close();
  drafts_.push_back(std::move(draft));
  if (drafts_.size() == kOpenDrafts) close_drafts();
}

void DraftFolder::close_drafts() {
  syncing_.for_each(drafts_.size(), [&](u64 i) {
    drafts_[i].sync();
    drafts_[i].close();
  });
  drafts_.clear();
}

std::string DraftFolder::read_label(u64& offset) const {
  return std::string(as_text(labels_.read(offset)));
}

void DraftFolder::publish() {
  close_drafts();
  setup_.last_check();
  const SignalHold signals;
  u64 end = 0;
  if (setup_.has_rivals) return move_all_in(end);
  try {
    move_all_in(end);
  } catch (const Error& failure) {
    has_old_files_ = !try_move_out(end);
    if (!has_old_files_) throw;
    throw Error(failure.code(), cause_of(failure),
                "old files that are missing lie in " + printable(setup_.path));
  } catch (...) {
    has_old_files_ = !try_move_out(end);
    throw;
  }
}

void DraftFolder::move_all_in(u64& end) const {
  std::string folder;
  const auto leave_folder = [&] {
    if (!setup_.sync || folder.empty()) return;
    sync_folder(folder);
    if (const std::optional<File> open = try_open_folder(folder)) sync_way_to(*open);
  };
  while (end < labels_.end()) {
    const std::string label = read_label(end);
    if (std::string next = folder_of(pattern_.path_for(label)); next != folder) {
      leave_folder();
      folder = std::move(next);
      create_folder(folder);
    }
    move_in(label);
  }
  leave_folder();
}

void DraftFolder::move_in(const std::string& label) const {
  const std::string target = pattern_.path_for(label);
  if (check_old_file(target) && !setup_.has_rivals &&
      ::rename(target.c_str(), old_path(label).c_str()) != 0)
    throw_system_error(errno, target, "replace");
  if (::rename(new_path(label).c_str(), target.c_str()) != 0)
    throw_system_error(errno, target, "create", output_remedy());
}

bool DraftFolder::try_move_out(u64 end) const noexcept {
  bool is_undone = true;
  try {
    for (u64 offset = 0; offset < end;) {
      const std::string label = read_label(offset);
      const std::string target = pattern_.path_for(label);
      if (!status_if_present(new_path(label))) ::unlink(target.c_str());
      if (status_if_present(old_path(label)) &&
          ::rename(old_path(label).c_str(), target.c_str()) != 0)
        is_undone = false;
    }
  } catch (const std::exception&) {
    return false;
  }
  return is_undone;
}

}  // namespace gpusort
