#include "codec/decoder.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include "base/mention.hpp"
#include "base/thread_pool.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Small frames are joined into jobs of kJobBytes. Frames over kMaxJobFrameBytes are streamed.
constexpr u64 kJobBytes = kMiB;
constexpr u64 kMaxJobFrameBytes = 64 * kMiB;

/// Decodes a frame on the pool if its end can be found without decoding it. Other frames are
/// streamed on the reader's thread, in order.
class Decoder final : public ByteStream {
 public:
  Decoder(const Codec& codec, std::unique_ptr<ByteStream> stored, const std::string& name,
          const DecoderBudget& budget)
      : subject_(printable(name) + ": the " + codec.name),
        budget_(budget),
        may_be_raw_(!name.ends_with(codec.suffix.substr(1))),
        in_(std::move(stored)),
        frames_(codec.make_reader(budget.bytes - std::min(budget.bytes, kDecoderBytes))),
        pool_(std::max(budget.threads, 1U)) {}

  u64 read(MutableBytes target) override {
    try {
      return decode(target);
    } catch (const BadFrame& fault) {
      throw Error(ErrorCode::kBadInput,
                  subject_ + " data " + fault.what() + "; " + fault.remedy() + remedy_if_raw());
    } catch (const WindowTooLarge& window) {
      throw Error(ErrorCode::kOutOfMemory,
                  subject_ + " data has a window of " + format_size(window.bytes) + "; use " +
                      mention_size(Setting::kMemory, 8 * (window.bytes + kDecoderBytes)) +
                      " or more" + remedy_if_raw());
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

  [[nodiscard]] std::string remedy_if_raw() const {
    return may_be_raw_ ? ", or give " + mention(Setting::kInputCompression, "none") +
                             " if it is not compressed"
                       : "";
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
    // A job may exceed its size by one frame, and holds both the compressed and the decoded bytes.
    // The lookahead holds a frame too.
    const u64 max_frame = std::min(budget_.bytes / 16, kMaxJobFrameBytes);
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
  bool is_streaming_ = false;  // Whether a streamed frame follows the queued jobs.
  std::deque<std::unique_ptr<Job>> jobs_;
  u64 held_ = 0;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<ByteStream> make_decoder(const Codec& codec, std::unique_ptr<ByteStream> stored,
                                         const std::string& name, const DecoderBudget& budget) {
  return std::make_unique<Decoder>(codec, std::move(stored), name, budget);
}

}  // namespace gpusort
