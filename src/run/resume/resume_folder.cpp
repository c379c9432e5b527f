#include "run/resume/resume_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

constexpr const char* kManifest = "/gpusort.manifest";
constexpr const char* kData = "/gpusort.runs";
constexpr const char* kIndex = "/gpusort.index";
constexpr u64 kManifestBufferBytes = kMiB;

File open_folder(const std::string& path) {
  create_folder(path);
  return File::open(path, O_RDONLY | O_DIRECTORY);
}

File open_own(const std::string& path) {
  return File::create(path, 0600, "free some space, and run the same command again");
}

}  // namespace

ResumeFolder::ResumeFolder(std::string path)
    : path_(std::move(path)), folder_(open_folder(path_)), lock_(ResumeLock::take(folder_)) {
  if (!lock_) refuse("it is in use by another sort; wait for that, or name another folder");
  if (status_if_present(path_ + kManifest)) read_manifest();
}

void ResumeFolder::read_manifest() {
  u64 sound_bytes = 0;
  try {
    const PacketLog log(open_own(path_ + kManifest), 0);
    for (u64 offset = 0; offset < log.end(); sound_bytes = offset) {
      const std::vector<u8> packet = log.read(offset);
      try {
        if (sound_bytes == 0) {
          manifest_ = Manifest::decode(packet);
        } else {
          manifest_.apply(packet);
        }
      } catch (const Error& failure) {
        if (failure.code() != ErrorCode::kCorruption) refuse(message_of(failure));
        // A crash cannot leave a malformed packet with a good checksum, so trust none of the
        // manifest.
        return;
      }
    }
  } catch (const Error& failure) {
    if (failure.code() != ErrorCode::kCorruption) throw;
  }
  if (sound_bytes == 0) return;
  log_ = std::make_unique<PacketLog>(reopen_at(open_own(path_ + kManifest), sound_bytes),
                                     kManifestBufferBytes);
  // The manifest's last step and its name may never have been synced, and this attempt relies on
  // both.
  log_->sync();
  folder_.sync();
}

void ResumeFolder::begin(const SortIdentity& identity) {
  clear();
  sync_way_to(folder_);  // The folder, and some above it, may be new.
  for (const char* name : {kData, kIndex}) open_own(path_ + name).close();
  manifest_ = {.identity = identity};
  log_ = std::make_unique<PacketLog>(open_own(path_ + kManifest), kManifestBufferBytes);
  log_->append(Manifest::encode(identity));
  log_->sync();
  folder_.sync();
}

RunFiles ResumeFolder::open_runs() const {
  return {reopen_at(open_own(path_ + kData), manifest_.data_bytes),
          reopen_at(open_own(path_ + kIndex), manifest_.index_bytes)};
}

void ResumeFolder::record(Manifest::Step step, const Run& run) {
  const std::vector<u8> packet = manifest_.encode(step, run);
  require_lock();
  log_->append(packet);
  log_->sync();
  manifest_.apply(packet);
}

void ResumeFolder::require_lock() const {
  if (!lock_->is_held()) refuse("another sort has taken it over; wait for that to end");
}

void ResumeFolder::clear() {
  require_lock();
  log_.reset();
  // After a crash, a Conclusion shows that the runs are not needed. Without one they would be
  // missed.
  if (!manifest_.conclusion) remove_file(path_ + kManifest);
  for (const char* name : {kData, kIndex, kManifest}) remove_file(path_ + name);
  folder_.sync();
}

void ResumeFolder::refuse(const std::string& reason) const {
  throw Error(ErrorCode::kInvalidArgument, printable(path_) + ": cannot resume: " + reason);
}

File reopen_at(File file, u64 bytes) {
  if (static_cast<u64>(file.status().st_size) < bytes) {
    throw Error(ErrorCode::kCorruption,
                printable(file.name()) + ": the file has lost some of its data");
  }
  file.truncate(bytes);
  ::lseek(file.descriptor(), 0, SEEK_END);
  return file;
}

}  // namespace gpusort
