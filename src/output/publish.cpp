#include "output/publish.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"
#include "io/rescue.hpp"
#include "io/space.hpp"
#include "output/attributes.hpp"
#include "output/signal_hold.hpp"

namespace gpusort {
namespace {

[[noreturn]] void refuse_changed_input(const OutputFile& output) {
  throw Error(ErrorCode::kBadInput,
              printable(output.name()) +
                  ": the file changed after it was read, and has not been replaced; sort it again "
                  "once nothing writes to it");
}

void check_last(const OutputFile& output, const Publishing& how) {
  how.last_check();
  if (!how.input) return;
  const std::optional<struct stat> now = fresh_status(output.target());
  if (now && how.input->has_changed(*now)) refuse_changed_input(output);
}

/// Removes a rescue file. The output is complete by then, so a failure is only a note.
void drop_rescue(const std::string& rescue, const Publishing& how) noexcept {
  try {
    try {
      remove_file(rescue);
      sync_folder(folder_of(rescue));
    } catch (const Error& failure) {
      how.note("the output is whole, so " + printable(rescue) +
               " is of no more use: " + cause_of(failure));
    }
  } catch (const std::exception&) {
    return;  // The next sort to this output will report the file.
  }
}

u64 space_to_copy(const OutputFile& output, const struct stat& old, u64 bytes) {
  constexpr u64 kStatBlockBytes = 512;
  const FileSystem system = FileSystem::of(output.target());
  if (system.always_clones && old.st_dev == output.file().status().st_dev) return 0;
  if (system.copies_on_write) return bytes;
  const u64 held = std::min<u64>(old.st_size, old.st_blocks * kStatBlockBytes);
  return bytes - std::min(bytes, held);
}

/// Returns false if the draft cannot stand in for the old file in every way.
bool try_rename(OutputFile& output, const Publishing& how) {
  const std::optional<struct stat> old = fresh_status(output.target());
  if (old && !(output.may_replace(*old) && adopt_attributes(output.file(), output.target(), *old)))
    return false;
  output.file().settle(how.sync);
  const std::optional<File> folder =
      how.sync ? try_open_folder(folder_of(output.target())) : std::nullopt;

  const std::string& draft = output.draft_path();
  check_last(output, how);
  if (::rename(draft.c_str(), output.target().c_str()) != 0) {
    if (old && (errno == EBUSY || errno == EPERM || errno == EXDEV)) return false;
    output.file().fail(errno, "replace");
  }
  // The output has changed, so this can no longer fail. At worst a power cut brings the old one
  // back.
  if (folder) ::fsync(folder->descriptor());
  return true;
}

/// Copies a draft into the old output file, where a rename will not do.
class DraftCopy {
 public:
  DraftCopy(OutputFile& output, const Publishing& how)
      : output_(output),
        how_(how),
        draft_(output.file()),
        result_(draft_.status()),
        size_(result_.st_size),
        target_(File::open(output.target(), O_WRONLY)),
        rescue_(rescue_path(output.target(), output.draft_folder())) {}

  void run() {
    draft_.end_direct();
    draft_.settle(/*durably=*/true);
    check_last(output_, how_);
    make_room();
    how_.before_copy();

    const SignalHold signals;
    rescue_draft();
    try {
      sync_folder(output_.draft_folder());
      check_last(output_, how_);
      mark_half_replaced(target_, rescue_);
      grow();
      overwrite();
    } catch (const Error& failure) {
      if (is_old_file_intact_ && try_undo_rescue()) throw;
      throw Error(failure.code(), cause_of(failure), rescue_advice(rescue_));
    } catch (...) {
      if (is_old_file_intact_) std::ignore = try_undo_rescue();
      throw;
    }
    drop_rescue(rescue_, how_);
  }

 private:
  /// Reserves space, so that a full disk is found before any byte changes. The file keeps its
  /// modification time, since a resumable sort may have it as an input.
  void make_room() {
    old_ = target_.status();
    const u64 needed = space_to_copy(output_, old_, size_);
    if (const u64 free = free_space(output_.target()); free < needed) {
      throw Error(ErrorCode::kNoSpace, printable(output_.name()) +
                                           ": copying the result over it needs " +
                                           format_size(needed) + ", and " + format_size(free) +
                                           " is free; " + output_remedy());
    }
    try {
      const bool is_reserved = target_.allocate(0, size_, FALLOC_FL_KEEP_SIZE);
      if (is_reserved) target_.set_modified(modified_at(old_));
      has_room_ = is_reserved || needed == 0;
    } catch (const Error&) {
      target_.set_modified(modified_at(old_));
      throw;
    }
    if (!how_.input) return;
    // Reserving has changed the file's times, and so its version.
    const struct stat now = target_.status();
    if (now.st_size != old_.st_size) refuse_changed_input(output_);
    how_.input.emplace(now);
  }

  void rescue_draft() {
    is_old_file_intact_ = !status_if_present(rescue_) && !how_.earlier_rescue;
    if (::rename(output_.draft_path().c_str(), rescue_.c_str()) != 0)
      throw_system_error(errno, rescue_, "create", output_remedy());
  }

  [[nodiscard]] bool try_undo_rescue() {
    if (!output_.is_lasting()) return ::unlink(rescue_.c_str()) == 0;
    return ::rename(rescue_.c_str(), output_.draft_path().c_str()) == 0;
  }

  /// Where space cannot be reserved, the bytes past the old end go first. If they do not fit, they
  /// are cut off again.
  void grow() {
    const u64 old_size = old_.st_size;
    if (has_room_ || size_ <= old_size) return;
    const bool was_intact = std::exchange(is_old_file_intact_, false);
    try {
      target_.truncate(size_);
      copy(old_size, size_);
      target_.sync();
    } catch (const Error&) {
      target_.truncate(old_size);
      target_.set_modified(modified_at(old_));
      is_old_file_intact_ = was_intact;
      throw;
    }
    uncopied_ = old_size;
  }

  void overwrite() {
    is_old_file_intact_ = false;
    // Resize first, so that after a crash any other size shows that something else wrote to the
    // file.
    target_.truncate(size_);
    if (!target_.try_clone(draft_)) copy(0, uncopied_);
    target_.set_modified(modified_at(result_));  // As after a rename.
    target_.sync();
    unmark_half_replaced(target_);
    target_.close();
  }

  void copy(u64 begin, u64 end) {
    while (begin < end) {
      const MutableBytes piece = MutableBytes(buffer_).first(std::min(kMiB, end - begin));
      draft_.read_at(begin, piece, piece.size());
      target_.write_at(begin, piece);
      begin += piece.size();
    }
  }

  OutputFile& output_;
  Publishing how_;
  File& draft_;
  const struct stat result_;
  const u64 size_;
  File target_;
  const std::string rescue_;
  std::vector<u8> buffer_ = std::vector<u8>(kMiB);
  struct stat old_{};
  bool has_room_ = false;
  bool is_old_file_intact_ = false;
  u64 uncopied_ = size_;  // How many bytes at the front are still to copy.
};

}  // namespace

void publish(OutputFile& output, const Publishing& how) {
  if (output.is_stream()) return output.file().close();
  if (!try_rename(output, how)) DraftCopy(output, how).run();
  if (how.earlier_rescue) drop_rescue(*how.earlier_rescue, how);
}

u64 space_to_publish(const OutputFile& output, u64 bytes) {
  const std::optional<struct stat> old = status_of(output.target());
  return old && !output.may_replace(*old) ? space_to_copy(output, *old, bytes) : 0;
}

}  // namespace gpusort
