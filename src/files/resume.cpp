#include "files/resume.hpp"

#include <fcntl.h>

#include "base/machine.hpp"
#include "base/notes.hpp"
#include "files/file_sort.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"
#include "io/watched_file.hpp"
#include "job/identity.hpp"
#include "output/publish.hpp"
#include "run/resume/resume_journal.hpp"

namespace gpusort {
namespace {

class ResumableSort {
 public:
  explicit ResumableSort(const FileRequest& request)
      : request_(request),
        old_output_(status_if_present(request.output)),
        wanted_(identify(request, Setting::kResumeDir)),
        folder_(request.options.resume_dir().value_or("")) {}

  Stats run() {
    if (!folder_.has_begun()) {
      begin();
    } else {
      check_identity();
      if (const std::optional<Conclusion> end = folder_.manifest().conclusion) {
        if (try_publish(*end))
          return conclude({.backend = "cpu",
                           .io = "threads",
                           .records_in = folder_.manifest().checkpoint.records_in,
                           .records_out = end->records,
                           .bytes_out = end->output.size});
        start_over("the finished output is lost or damaged");
      }
    }
    try {
      return attempt();
    } catch (const Error& failure) {
      if (failure.code() != ErrorCode::kCorruption || !output_folder(request_.output)) throw;
      start_over(cause_of(failure));
    }
    return attempt();
  }

 private:
  void check_identity() {
    if (const std::optional<std::string> reason = objection(
            folder_.manifest().identity, wanted_, request_, overwritten(), way_to_start_over()))
      folder_.refuse(*reason);
  }

  [[nodiscard]] std::string way_to_start_over() {
    const SortIdentity& found = folder_.manifest().identity;
    return "empty the folder and remove " + partial_output_name(found) + " beside " +
           printable(found.output) + " to start over";
  }

  [[nodiscard]] static bool has_checksum(const std::string& path, const Conclusion& end) {
    return !end.crc || crc_of(File::open(path, O_RDONLY), end.output.size) == *end.crc;
  }

  /// Whether the output already holds the result. If the result was copied there, its modification
  /// time may be later, and the checksum decides.
  [[nodiscard]] bool is_published(const Conclusion& end) const {
    if (!output_folder(request_.output) || !status_if_present(request_.output)) return false;
    const FileStamp found = stamp_of(request_.output);
    return found.size == end.output.size && found.sample == end.output.sample &&
           found.modified >= end.output.modified &&
           (found.modified == end.output.modified || has_checksum(request_.output, end));
  }

  /// An earlier attempt may have replaced the output, or been stopped while it copied over it.
  [[nodiscard]] Overwritten overwritten() {
    const Manifest& manifest = folder_.manifest();
    const std::optional<Conclusion> end = manifest.conclusion;
    if (!end) return {};
    // If this request names another output, it cannot find the partial output, so assume that one
    // exists.
    const bool has_partial = manifest.identity.output != wanted_.output || partial_output();
    if (has_partial && manifest.is_copying) return {manifest.inputs_in_place, end->output.size};
    if (!has_partial && is_published(*end)) return {manifest.inputs_in_place};
    return {};
  }

  void begin() {
    wanted_.token = draw_token();
    folder_.begin(wanted_);
  }

  void start_over(const std::string& reason) {
    give_note(request_.options, "starting over: " + reason);
    discard();
    begin();
  }

  /// The path of the partial output that an earlier attempt left, if any.
  [[nodiscard]] std::optional<std::string> partial_output() {
    if (std::string path = journal_.lasting_path(request_.output); status_if_present(path))
      return path;
    return folder_.manifest().is_copying ? find_rescue(request_.output, folder_.path())
                                         : std::nullopt;
  }

  /// Removes the partial output and the saved progress. Do not call it while an input that is also
  /// the output may be half replaced.
  void discard() {
    folder_.require_lock();
    if (const std::optional<std::string> path = partial_output()) remove_file(*path);
    folder_.clear();
  }

  Stats attempt() {
    folder_.manifest().inputs_in_place = inputs_in_place(request_);
    const SortIdentity& identity = folder_.manifest().identity;
    const Layout layout = layout_as_begun(identity, wanted_, request_);
    const FileRequest seeded{request_.inputs, request_.output,
                             LayoutCompiler::seeded(layout, identity.token), request_.options};
    try {
      // Clear the folder only after the sort is destroyed. That takes time, and a crash meanwhile
      // must still find the Conclusion in the manifest.
      return conclude(attempt_sort(seeded, journal_));
    } catch (const Error& failure) {
      // Discard the saved state if there is nothing to keep, or the same command would fail again
      // on what is kept.
      const Manifest& manifest = folder_.manifest();
      const bool is_empty = manifest.checkpoint.runs.empty() && !manifest.conclusion;
      if (is_empty || dynamic_cast<const InputChanged*>(&failure) != nullptr ||
          failure.code() == ErrorCode::kBadInput || failure.code() == ErrorCode::kCorruption)
        discard();
      throw;
    }
  }

  /// Publishes the finished output, unless an earlier attempt already has. Returns false if it is
  /// lost or damaged.
  bool try_publish(const Conclusion& end) {
    const std::optional<std::string> partial = partial_output();
    if (!partial) return is_published(end);
    const FileStamp found = stamp_of(*partial);
    if (found.size != end.output.size || found.sample != end.output.sample ||
        !has_checksum(*partial, end)) {
      if (wanted_.inputs == folder_.manifest().identity.inputs) return false;
      folder_.refuse(printable(*partial) + " is damaged, and the output is half replaced by it");
    }

    OutputFile output(request_.output, folder_.path(), *partial);
    if (output.is_stream()) journal_.refuse_stream();
    const bool is_in_place = old_output_ && !folder_.manifest().inputs_in_place.empty();
    publish(output, {.input = is_in_place ? std::optional(FileVersion(*old_output_)) : std::nullopt,
                     .earlier_rescue = find_rescue(request_.output, folder_.path()),
                     .last_check = [&] { journal_.confirm(); },
                     .before_copy = [&] { journal_.record_copy(); },
                     .note = notes_to(request_.options)});
    return true;
  }

  /// Clears the resume folder. The output is already published, so failures are ignored: the next
  /// call would find the sort concluded.
  Stats conclude(Stats stats) {
    try {
      // The output's name must be durable before the manifest is removed.
      if (const std::optional<std::string> folder = output_folder(request_.output))
        sync_folder(*folder);
      folder_.clear();
    } catch (const std::exception&) {
      return stats;
    }
    return stats;
  }

  const FileRequest& request_;
  const std::optional<struct stat> old_output_;  // Taken before the inputs are identified.
  SortIdentity wanted_;
  ResumeFolder folder_;
  ResumeJournal journal_{folder_};
};

}  // namespace

Stats sort_resumably(const FileRequest& request) { return ResumableSort(request).run(); }

}  // namespace gpusort
