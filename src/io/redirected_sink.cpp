#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "io/hidden_path.hpp"
#include "io/sink.hpp"

namespace gpusort {
namespace {

/// A smaller output gains little, and is the likelier to share its file with other programs.
constexpr u64 kMinParallelBytes = 16 * kMiB;

/// Opens the file behind `inherited` anew, since a mapping needs read access and O_DIRECT must not
/// reach other processes. Returns nothing where writing at offsets would differ from `write`.
std::optional<File> reopen_at_end(const File& inherited) {
  const int descriptor = inherited.descriptor();
  const int flags = ::fcntl(descriptor, F_GETFL);
  const struct stat status = inherited.status();
  struct stat log{};
  const bool takes_messages = ::fstat(STDERR_FILENO, &log) == 0 && log.st_dev == status.st_dev &&
                              log.st_ino == status.st_ino;
  if ((flags & (O_APPEND | O_DSYNC)) != 0 || (flags & O_ACCMODE) == O_RDONLY || takes_messages ||
      ::lseek(descriptor, 0, SEEK_CUR) != status.st_size) {
    return std::nullopt;
  }
  const int own =
      ::open(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), O_RDWR | O_CLOEXEC);
  if (own < 0) return std::nullopt;
  return File(own, inherited.name(), "free some space");
}

/// The output has three parts, of which the last two may be empty. The first is streamed, until the
/// output proves large. From then on each reservation *claims* its bytes by moving the descriptor's
/// offset, atomically, as a `write` would. The second part lasts while the claims adjoin, and is
/// written in parallel. The third follows once another process has written in between.
class RedirectedSink final : public Sink {
 public:
  RedirectedSink(const File& inherited, Io& io, const HugePageBudget& budget)
      : inherited_(inherited),
        io_(io),
        budget_(budget),
        stream_(make_stream_sink(inherited, io.clock())) {}

  ~RedirectedSink() override {
    const auto lock = hold_off_abandoning();
    take_back();
  }

  void reserve(u64 bytes) override {
    const bool is_large = bytes >= kMinParallelBytes && !std::exchange(has_chosen_, true);
    if (is_large) stream_->flush();
    const auto lock = hold_off_abandoning();
    if (is_large) own_ = reopen_at_end(inherited_);
    if (own_ && bytes > claimed_end()) claim(bytes);
  }

  void write(u64 offset, Lease piece) override {
    const auto lock = hold_off_abandoning();
    if (!parallel_) {
      streamed_ += piece.size();
      return stream_->write(offset, std::move(piece));
    }
    u64 size = piece.size();
    const std::vector<Claim> claims = later_claims(offset + size);
    for (auto claim = claims.rbegin(); claim != claims.rend() && size > 0; ++claim) {
      const u64 kept = std::max(claim->begin, offset) - offset;
      inherited_.write_at(claim->place + offset + kept - claim->begin,
                          piece.data().subspan(kept, size - kept));
      size = kept;
    }
    piece.set_data(0, size);
    if (size > 0) parallel_->write(offset - streamed_, std::move(piece));
  }

  void flush() override {
    stream_->flush();
    const auto lock = hold_off_abandoning();
    if (parallel_) parallel_->flush();
  }

  void finish(u64 bytes) override {
    stream_->finish(streamed_);
    const auto lock = hold_off_abandoning();
    if (!parallel_) return;
    if (bytes < claimed_end() && !try_give_back(claimed_end() - bytes)) {
      throw Error(ErrorCode::kIo, printable(inherited_.name()) +
                                      ": another program wrote to it during the sort, which leaves "
                                      "a gap in it; give each program a file of its own");
    }
    parallel_->finish(std::min(bytes, claims_.front().end) - streamed_);
    if (own_) own_->close();
    parallel_.reset();
  }

 private:
  /// The output's bytes from `begin` up to `end` go to `place` in the file.
  struct Claim {
    u64 begin;
    u64 end;
    u64 place;

    [[nodiscard]] u64 place_end() const { return place + end - begin; }
  };

  [[nodiscard]] u64 claimed_end() const {
    return claims_.empty() ? streamed_.load() : claims_.back().end;
  }

  void claim(u64 end) {
    const u64 begin = claimed_end();
    const u64 place = inherited_.skip(end - begin);
    {
      const std::lock_guard lock(mutex_);
      if (!claims_.empty() && claims_.back().place_end() == place) {
        claims_.back().end = end;
      } else {
        claims_.push_back({begin, end, place});
      }
    }
    if (own_ && !parallel_) parallel_ = make_file_sink(*own_, place, io_, budget_);
    parallel_->reserve(claims_.front().end - streamed_);
  }

  /// The claims of the third part that begin before `end`.
  [[nodiscard]] std::vector<Claim> later_claims(u64 end) {
    const std::lock_guard lock(mutex_);
    return {claims_.begin() + 1,
            std::ranges::lower_bound(claims_.begin() + 1, claims_.end(), end, {}, &Claim::begin)};
  }

  /// Moves the offset back by the last `bytes` of the first claim, unless it has moved on since.
  [[nodiscard]] bool try_give_back(u64 bytes) const {
    const int descriptor = inherited_.descriptor();
    const auto end = static_cast<off_t>(claims_.front().place_end());
    return ::lseek(descriptor, 0, SEEK_CUR) == end &&
           ::lseek(descriptor, end - static_cast<off_t>(bytes), SEEK_SET) >= 0;
  }

  /// Removes the reserved space and the scattered pieces of an output that did not finish.
  void take_back() {
    if (!parallel_) return;
    parallel_.reset();
    const Claim& first = claims_.front();
    if (try_give_back(first.end - first.begin))
      std::ignore = ::ftruncate(inherited_.descriptor(), static_cast<off_t>(first.place));
  }

  const File& inherited_;
  Io& io_;
  const HugePageBudget budget_;
  const std::unique_ptr<Sink> stream_;
  std::atomic<u64> streamed_ = 0;  // The size of the first part.
  bool has_chosen_ = false;
  std::optional<File> own_;
  std::mutex mutex_;
  std::vector<Claim> claims_;  // The first is the second part. Only `reserve` changes them.
  std::unique_ptr<Sink> parallel_;
  const OnAbandoning undo_{[this] { take_back(); }};
};

}  // namespace

std::unique_ptr<Sink> make_redirected_sink(const File& file, Io& io, const HugePageBudget& budget) {
  return std::make_unique<RedirectedSink>(file, io, budget);
}

}  // namespace gpusort
