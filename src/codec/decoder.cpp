#include "codec/decoder.hpp"

#include <algorithm>
#include <deque>
#include <future>

#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Small frames are joined into bundles of kBundleBytes. Frames over kMaxBundledFrameBytes are
/// streamed.
constexpr u64 kBundleBytes = kMiB;
constexpr u64 kMaxBundledFrameBytes = 64 * kMiB;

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
        frames_(codec.make_reader([this](u64 window) { claim_window(window); })) {
    if (budget_.threads != nullptr) ++budget_.threads->decoders;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  ~Decoder() override {
    for (const std::unique_ptr<Bundle>& bundle : bundles_) {
      if (bundle->done.valid()) bundle->done.wait();
    }
    if (budget_.threads != nullptr) --budget_.threads->decoders;
  }

  u64 read(MutableBytes target) override {
    try {
      return decode(target);
    } catch (const BadFrame& fault) {
      throw Error(ErrorCode::kBadInput,
                  subject_ + " data " + fault.what() + "; " + fault.remedy() + remedy_if_raw());
    }
  }

 private:
  struct Bundle {
    std::vector<u8> stored;
    std::unique_ptr<u8[]> memory;
    u64 capacity = 0;
    Bytes rest;  ///< What was decoded and not yet read, once it is done.
    std::future<void> done;
  };

  void claim_window(u64 window) const {
    if (kDecoderBytes + window <= budget_.bytes) return;
    try {
      budget_.exceed(kDecoderBytes + window);
    } catch (const Error& remedy) {
      throw Error(remedy.code(), subject_ + " data has a window of " + format_size(window) + "; " +
                                     message_of(remedy) + remedy_if_raw());
    }
  }

  [[nodiscard]] std::string remedy_if_raw() const {
    return may_be_raw_ ? ", or give " + mention(Setting::kInputCompression, "none") +
                             " if it is not compressed"
                       : "";
  }

  /// This decoder's share of the pool. It is 0 once the readers' own threads fill the cores.
  [[nodiscard]] unsigned helpers() const {
    if (budget_.threads == nullptr) return 0;
    const unsigned decoders = budget_.threads->decoders;
    const unsigned share = budget_.threads->pool.size() / decoders;
    return decoders > 1 && share == 1 ? 0 : share;
  }

  u64 decode(MutableBytes target) {
    while (true) {
      if (!is_streaming_) start_bundles();
      if (!bundles_.empty()) {
        if (const u64 count = take_from_bundle(target)) return count;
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
  void start_bundles() {
    // A bundle may exceed its size by one frame, and holds both the compressed and the decoded
    // bytes. The lookahead holds a frame too.
    const u64 max_frame = std::min(budget_.bytes / 16, kMaxBundledFrameBytes);
    while (!is_streaming_ && !in_.peek(1).empty() &&
           (bundles_.empty() || (bundles_.size() < 2 * helpers() && held_ < budget_.bytes / 2))) {
      auto bundle = std::make_unique<Bundle>();
      while (bundle->capacity + bundle->stored.size() < std::min(kBundleBytes, max_frame) &&
             !in_.peek(1).empty()) {
        const std::optional<FrameSize> size = frames_->measure(in_, max_frame);
        is_streaming_ = !size;
        if (!size) break;
        may_be_raw_ = false;
        const Bytes frame = in_.peek(size->stored);
        bundle->stored.insert(bundle->stored.end(), frame.begin(), frame.end());
        bundle->capacity += size->decoded;
        in_.skip(frame.size());
      }
      if (!bundle->stored.empty()) start(std::move(bundle));
    }
  }

  void start(std::unique_ptr<Bundle> bundle) {
    bundle->memory = std::make_unique_for_overwrite<u8[]>(bundle->capacity);
    held_ += bundle->stored.size() + bundle->capacity;
    std::packaged_task<void()> task([this, &work = *bundle] {
      work.rest = {work.memory.get(),
                   frames_->decode(work.stored, {work.memory.get(), work.capacity})};
    });
    bundle->done = task.get_future();
    bundles_.push_back(std::move(bundle));
    helpers() > 0 ? budget_.threads->pool.post(std::move(task)) : task();
  }

  u64 take_from_bundle(MutableBytes target) {
    Bundle& bundle = *bundles_.front();
    if (bundle.done.valid()) bundle.done.get();
    const u64 count = take_front(bundle.rest, target);
    if (bundle.rest.empty()) {
      held_ -= bundle.stored.size() + bundle.capacity;
      bundles_.pop_front();
    }
    return count;
  }

  const std::string subject_;
  const DecoderBudget budget_;
  bool may_be_raw_;  // Raw records can start with a magic number by chance, but they do not decode.
  Lookahead in_;
  const std::unique_ptr<FrameReader> frames_;
  bool is_streaming_ = false;  // Whether a streamed frame follows the queued bundles.
  std::deque<std::unique_ptr<Bundle>> bundles_;
  u64 held_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> make_decoder(const Codec& codec, std::unique_ptr<ByteStream> stored,
                                         const std::string& name, const DecoderBudget& budget) {
  return std::make_unique<Decoder>(codec, std::move(stored), name, budget);
}

bool are_frames_sound(const Codec& codec, Bytes frames, u64 bytes) {
  const auto exceed = [](u64 needed) {
    if (needed > kMaxBundledFrameBytes) throw BadFrame::damaged("we write no such window");
  };
  Decoder decoder(codec, make_memory_stream({frames, as_bytes(codec.end_marker)}), "",
                  {.bytes = kDecoderBytes, .exceed = exceed});
  std::vector<u8> decoded(64 * kKiB);
  try {
    while (const u64 count = decoder.read(decoded)) bytes -= count;
  } catch (const Error&) {
    return false;
  }
  return bytes == 0;
}

}  // namespace gpusort
