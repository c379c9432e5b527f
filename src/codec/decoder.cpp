#include "codec/decoder.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include "base/thread_pool.hpp"
#include "codec/frame_reader.hpp"
#include "codec/markers.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Small frames are joined into jobs of this size, and larger ones than the second are streamed.
constexpr u64 kJobBytes = kMiB;
constexpr u64 kMaxFrameBytes = 64 * kMiB;

bool is_named_compressed(std::string_view name) {
  return name.ends_with(".gz") || name.ends_with(".bgz") || name.ends_with(".zst");
}

/// Gives frames whose ends can be found to other threads, and streams the rest in their turn.
class Decoder final : public ByteStream {
 public:
  Decoder(Compression compression, std::unique_ptr<ByteStream> stored, const std::string& name,
          const DecoderBudget& budget)
      : subject_(printable(name) + ": the " +
                 (compression == Compression::kZstd ? "zstd" : "gzip")),
        budget_(budget),
        may_be_raw_(!is_named_compressed(name)),
        in_(std::move(stored)),
        frames_(compression == Compression::kZstd
                    ? make_zstd_reader(budget.bytes - std::min(budget.bytes, kDecoderBytes))
                    : make_gzip_reader()),
        pool_(std::max(budget.threads, 1U)) {}

  u64 read(MutableBytes target) override {
    try {
      return decode(target);
    } catch (const BadFrame& fault) {
      throw Error(ErrorCode::kBadInput,
                  subject_ + " data " + fault.what() + "; " + fault.remedy() + remedy_if_raw());
    } catch (const WindowTooLarge& window) {
      throw Error(ErrorCode::kOutOfMemory,
                  subject_ + " data has a window of " + format_size(window.bytes) + "; use -S " +
                      std::to_string(ceil_div(8 * (window.bytes + kDecoderBytes), kMiB)) +
                      "M or more" + remedy_if_raw());
    }
  }

 private:
  struct Job {
    std::vector<u8> stored;
    std::unique_ptr<u8[]> memory;
    u64 capacity = 0;
    Bytes rest;  ///< What was decoded and not yet read, once it is done.
    std::future<void> done;
  };

  [[nodiscard]] const char* remedy_if_raw() const {
    return may_be_raw_ ? ", or give --input-compression none if it is not compressed" : "";
  }

  u64 decode(MutableBytes target) {
    while (true) {
      if (!is_streaming_) start_jobs();
      if (!jobs_.empty()) {
        if (const u64 count = take_from_job(target)) return count;
        continue;
      }
      if (!is_streaming_) break;
      const FrameReader::Step step = frames_->stream(in_, target);
      is_streaming_ = !step.ends_frame;
      if (step.decoded == 0) continue;
      may_be_raw_ = false;
      return step.decoded;
    }
    frames_->check_end();
    return 0;
  }

  /// Stops at the end, or where the next frame must be streamed.
  void start_jobs() {
    // A job may pass its size by a frame, and holds both forms. The lookahead holds a frame too.
    const u64 max_frame = std::min(budget_.bytes / 16, kMaxFrameBytes);
    while (!is_streaming_ && !in_.peek(1).empty() &&
           (jobs_.empty() || (jobs_.size() < 2 * budget_.threads && held_ < budget_.bytes / 2))) {
      auto job = std::make_unique<Job>();
      while (job->capacity + job->stored.size() < std::min(kJobBytes, max_frame) &&
             !in_.peek(1).empty()) {
        const std::optional<FrameSize> size = frames_->measure(in_, max_frame);
        is_streaming_ = !size;
        if (!size) break;
        may_be_raw_ = false;
        const Bytes frame = in_.peek(size->stored);
        job->stored.insert(job->stored.end(), frame.begin(), frame.end());
        job->capacity += size->decoded;
        in_.skip(frame.size());
      }
      if (!job->stored.empty()) start(std::move(job));
    }
  }

  void start(std::unique_ptr<Job> job) {
    job->memory = std::make_unique_for_overwrite<u8[]>(job->capacity);
    held_ += job->stored.size() + job->capacity;
    std::packaged_task<void()> task([this, &work = *job] {
      work.rest = {work.memory.get(),
                   frames_->decode(work.stored, {work.memory.get(), work.capacity})};
    });
    job->done = task.get_future();
    jobs_.push_back(std::move(job));
    budget_.threads > 0 ? pool_.post(std::move(task)) : task();
  }

  u64 take_from_job(MutableBytes target) {
    Job& job = *jobs_.front();
    if (job.done.valid()) job.done.get();
    const u64 count = take_front(job.rest, target);
    if (job.rest.empty()) {
      held_ -= job.stored.size() + job.capacity;
      jobs_.pop_front();
    }
    return count;
  }

  const std::string subject_;
  const DecoderBudget budget_;
  bool may_be_raw_;  // Raw records can start with a magic number by chance, but they do not decode.
  Lookahead in_;
  const std::unique_ptr<FrameReader> frames_;
  bool is_streaming_ = false;  // Once the jobs are read.
  std::deque<std::unique_ptr<Job>> jobs_;
  u64 held_ = 0;
  ThreadPool pool_;
};

}  // namespace

Compression compression_of(Bytes head) {
  const std::string_view text = as_text(head);
  if (text.size() < kMagicBytes) return Compression::kNone;
  if (text.starts_with(markers::kGzipMagic)) return Compression::kGzip;
  const bool is_skippable =
      head[0] >> 4 == 5 && text.substr(1).starts_with(markers::kSkippableMagic);
  return is_skippable || text.starts_with(markers::kZstdMagic) ? Compression::kZstd
                                                               : Compression::kNone;
}

std::unique_ptr<ByteStream> make_decoder(Compression compression,
                                         std::unique_ptr<ByteStream> stored,
                                         const std::string& name, const DecoderBudget& budget) {
  return std::make_unique<Decoder>(compression, std::move(stored), name, budget);
}

}  // namespace gpusort
