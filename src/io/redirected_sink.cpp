#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <string>
#include <tuple>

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
    if (is_large) try_parallel();
    if (parallel_) parallel_->reserve(bytes - streamed_);
  }

  void write(u64 offset, Lease piece) override {
    const auto lock = hold_off_abandoning();
    if (parallel_) return parallel_->write(offset - streamed_, std::move(piece));
    streamed_ += piece.size();
    stream_->write(offset, std::move(piece));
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
    parallel_->finish(bytes - streamed_);
    if (own_) own_->close();
    parallel_.reset();
    ::lseek(inherited_.descriptor(), static_cast<off_t>(origin_ + bytes - streamed_), SEEK_SET);
  }

 private:
  void try_parallel() {
    own_ = reopen_at_end(inherited_);
    if (!own_) return;
    origin_ = own_->status().st_size;
    parallel_ = make_file_sink(*own_, origin_, io_, budget_);
  }

  /// Removes the reserved space and the scattered pieces of an output that did not finish.
  void take_back() {
    if (!parallel_) return;
    parallel_.reset();
    std::ignore = ::ftruncate(inherited_.descriptor(), static_cast<off_t>(origin_));
  }

  const File& inherited_;
  Io& io_;
  const HugePageBudget budget_;
  const std::unique_ptr<Sink> stream_;
  std::atomic<u64> streamed_ = 0;  // The bytes before those that `parallel_` takes.
  bool has_chosen_ = false;
  std::optional<File> own_;
  u64 origin_ = 0;
  std::unique_ptr<Sink> parallel_;
  const OnAbandoning undo_{[this] { take_back(); }};
};

}  // namespace

std::unique_ptr<Sink> make_redirected_sink(const File& file, Io& io, const HugePageBudget& budget) {
  return std::make_unique<RedirectedSink>(file, io, budget);
}

}  // namespace gpusort
