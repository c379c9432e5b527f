#include "io/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"
#include "io/page_cache.hpp"
#include "io/rescue.hpp"

namespace gpusort {
namespace {

/// Whether a file's stated size can be trusted. Those of /proc and /sys state 0 or one page, and
/// take no blocks; they are read as streams.
bool has_true_size(const struct stat& status) {
  return S_ISREG(status.st_mode) && (status.st_blocks > 0 || status.st_size > ::getpagesize());
}

const std::string& name_of_input(const std::string& path) {
  static const std::string standard_input = "standard input";
  return path == "-" ? standard_input : path;
}

/// Checks that a file which was read to its end has not changed.
void finish_file(WatchedFile& watched) {
  watched.file().refresh();
  watched.require_unchanged();
  // Leaves a shared offset where plain reads would have.
  ::lseek(watched.file().descriptor(), 0, SEEK_END);
}

class FileRange final : public ByteStream {
 public:
  FileRange(WatchedFile& watched, u64 begin, u64 end)
      : watched_(watched), next_(begin), end_(end) {}

  u64 read(MutableBytes target) override {
    target = target.first(std::min<u64>(target.size(), end_ - next_));
    if (target.empty()) {
      finish_file(watched_);
      return 0;
    }
    watched_.checked([&] { watched_.file().read_at(next_, target, target.size()); });
    next_ += target.size();
    return target.size();
  }

 private:
  WatchedFile& watched_;
  u64 next_;
  const u64 end_;
};

class PipeStream final : public ByteStream {
 public:
  /// A null `watched` gives an empty stream.
  explicit PipeStream(WatchedFile* watched) : watched_(watched) {}

  u64 read(MutableBytes target) override {
    u64 count = 0;
    if (watched_ != nullptr) watched_->checked([&] { count = watched_->file().read(target); });
    return count;
  }

 private:
  WatchedFile* watched_;
};

}  // namespace

Input::Input(const std::string& path, TimestampTick& tick)
    : name_(&name_of_input(path)), is_inherited_(path == "-") {
  struct stat status{};
  const bool readable =
      is_inherited_ ? ::fstat(STDIN_FILENO, &status) == 0
                    : ::stat(path.c_str(), &status) == 0 && ::eaccess(path.c_str(), R_OK) == 0;
  if (!readable) throw_system_error(errno, name(), "read");
  if (S_ISDIR(status.st_mode)) throw_system_error(EISDIR, name(), "read");
  if (S_ISREG(status.st_mode)) {
    if (const auto rescue = rescue_of_input(is_inherited_ ? "/proc/self/fd/0" : path))
      refuse_half_replaced(name(), *rescue);
  }
  version_ = FileVersion(status);
  if (S_ISREG(status.st_mode)) tick.include(status);
  is_file_ = has_true_size(status);
  is_pipe_ = !S_ISREG(status.st_mode);
  if (!is_file_ || !is_inherited_) return;
  constexpr u64 kStartMask = (u64{1} << 60) - 1;  // `start_` shares a word with the flags.
  const u64 start = std::clamp<off_t>(::lseek(STDIN_FILENO, 0, SEEK_CUR), 0, status.st_size);
  start_ = start & kStartMask;
}

Input::Input(const std::string& name, Bytes bytes)
    : name_(&name), reading_(std::make_unique<Reading>()) {
  reading_->ahead = std::make_unique<Lookahead>(make_memory_stream({bytes}));
}

std::optional<u64> Input::remaining() const {
  if (is_file_) return version_.size() - offset();
  if (reading_ && reading_->ahead && reading_->ahead->has_met_end()) return reading_->ahead->held();
  return has_ended_ ? std::optional<u64>(0) : std::nullopt;
}

std::optional<u8> Input::last_byte() {
  const u64 bytes = remaining().value_or(0);
  if (bytes == 0) return std::nullopt;
  if (!is_file_) return peek(bytes).back();
  open();
  u8 last = 0;
  watched().file().read_at(version_.size() - 1, {&last, 1}, 1);
  return last;
}

u64 Input::consumed() const {
  return passed_ + (reading_ && reading_->ahead ? reading_->ahead->consumed() : 0);
}

u64 Input::stored_consumed() const {
  return is_decoded() ? reading_->stored_passed + reading_->stored->consumed() : consumed();
}

bool Input::is_slow_to_read() {
  if (!is_file_) return !remaining();
  open();
  return !watched().file().in_memory() && !is_mostly_cached(watched().file());
}

bool Input::is_stalled() const {
  constexpr int kPatienceMilliseconds = 10;
  if (!is_pipe_ || !is_open() || (reading_->ahead && reading_->ahead->held() > 0)) return false;
  pollfd wanted{.fd = watched().file().descriptor(), .events = POLLIN};
  return ::poll(&wanted, 1, kPatienceMilliseconds) == 0;
}

void Input::refuse(const std::string& message) const {
  throw Error(ErrorCode::kBadInput, printable(name()) + ": " + message);
}

void Input::require_unchanged() const {
  // A file that is gone has been renamed or removed, which changes nothing that was read.
  const std::optional<struct stat> now = is_inherited_ ? std::nullopt : fresh_status(name());
  if (now && S_ISREG(now->st_mode) && version_.has_changed(*now))
    throw_changed_input(name(), version_, *now);
}

void Input::open() {
  if (!reading_) reading_ = std::make_unique<Reading>();
  if (is_open() || has_ended_) return;
  reading_->file = std::make_unique<WatchedFile>(
      is_inherited_ ? File::duplicate(STDIN_FILENO, name()) : File::open(name(), O_RDONLY),
      version_);
  if (!is_file_) watched().file().enlarge_pipe();
}

Lookahead& Input::ahead() {
  if (reading_ && reading_->ahead) return *reading_->ahead;
  open();
  std::unique_ptr<ByteStream> source = std::make_unique<PipeStream>(reading_->file.get());
  if (is_file_) source = std::make_unique<FileRange>(watched(), offset(), version_.size());
  reading_->ahead = std::make_unique<Lookahead>(std::move(source));
  return *reading_->ahead;
}

void Input::decode(
    const std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream>)>& wrap) {
  const Lookahead& rest = ahead();
  if (!is_decoded()) {
    reading_->stored = &rest;
    reading_->stored_passed = passed_;
  }
  reading_->ahead = std::make_unique<Lookahead>(wrap(std::move(reading_->ahead)));
  is_file_ = false;
  passed_ = 0;
}

void Input::pass_over(u64 bytes) {
  if (is_file_) {
    drop_lookahead();
    passed_ += std::min(bytes, remaining().value_or(0));
    return;
  }
  for (u64 count = 0; (count = std::min<u64>(ahead().peek_some().size(), bytes)) > 0;
       bytes -= count)
    skip(count);
}

void Input::drop_lookahead() {
  passed_ = consumed();
  if (reading_) reading_->ahead.reset();
}

File Input::take_file() {
  open();
  File file = watched().file().duplicate();
  close();
  return file;
}

void Input::close() {
  passed_ = stored_consumed();
  reading_.reset();
  has_ended_ = !is_file_;
}

InputReader::InputReader(Input& input, Io& io, const ReadLimits& limits, Landing landing)
    : input_(input),
      io_(io),
      limits_(limits),
      landing_(std::move(landing)),
      next_offset_(input.offset()),
      wanted_(limits.total) {
  input.open();
  if (!input.is_file_) return;
  input.drop_lookahead();
  // The flags of standard input are shared with other processes, so they stay as they are.
  File& file = input.watched().file();
  if (input.remaining() >= kMinDirectBytes && !input.is_inherited_ && !is_mostly_cached(file))
    file.try_direct();
}

InputReader::~InputReader() {
  for (const Read& read : reads_) read.done.wait();
  input_.close();
}

std::optional<Lease> InputReader::next(BufferRing& ring) {
  return input_.is_file_ ? next_of_file(ring) : next_of_stream(ring);
}

std::optional<Lease> InputReader::next_of_stream(BufferRing& ring) {
  if (wanted_ == 0) return std::nullopt;
  const u64 most = std::min({ring.buffer_bytes(), limits_.bytes, wanted_});
  std::optional<Lease> landed = try_land(0, most, 1);
  Lease lease = landed ? std::move(*landed) : ring.acquire();
  const auto busy = io_.clock().busy(input_.is_decoded() ? Stage::kCodec : Stage::kRead);
  const MutableBytes room = lease.buffer().first(most);
  u64 size = 0;
  while (const u64 count = input_.ahead().read(room.subspan(size))) {
    size += count;
    if (size == room.size()) break;
  }
  if (size == 0) return std::nullopt;
  wanted_ -= size;
  lease.set_data(0, size);
  return lease;
}

std::optional<Lease> InputReader::next_of_file(BufferRing& ring) {
  const u64 size = input_.version_.size();
  while (next_offset_ < size && wanted_ > 0 && reads_.size() < limits_.ahead) {
    std::optional<Lease> lease = buffer_for_read(ring);
    if (!lease) break;
    start_read(std::move(*lease));
  }
  if (reads_.empty()) {
    finish_file(input_.watched());
    return std::nullopt;
  }
  Read read = std::move(reads_.front());
  reads_.pop_front();
  input_.watched().checked([&] { read.done.get(); });
  input_.passed_ += read.lease.size();
  return std::move(read.lease);
}

std::optional<Lease> InputReader::try_land(u64 ahead, u64 size, u64 alignment) const {
  u8* const memory = landing_ ? landing_(ahead, size, alignment > 1) : nullptr;
  return memory != nullptr ? std::optional(Lease({memory, size})) : std::nullopt;
}

std::optional<Lease> InputReader::buffer_for_read(BufferRing& ring) const {
  const u64 alignment = input_.watched().file().alignment();
  const u64 size = std::min(
      {ring.buffer_bytes(), limits_.bytes, wanted_, input_.version_.size() - next_offset_});
  if (next_offset_ % alignment == 0 && size % alignment == 0) {
    if (auto landed = try_land(next_offset_ - input_.offset(), size, alignment)) return landed;
  }
  return reads_.empty() ? ring.acquire() : ring.try_acquire();
}

void InputReader::start_read(Lease lease) {
  const File& file = input_.watched().file();
  const u64 begin = round_down(next_offset_, file.alignment());
  const u64 size = round_up(std::min<u64>(lease.buffer().size(), limits_.bytes), file.alignment());
  const u64 most = std::min<u64>(begin + size, input_.version_.size()) - next_offset_;
  const u64 end = next_offset_ + std::min(most, wanted_);
  wanted_ -= end - next_offset_;
  lease.set_data(next_offset_ - begin, end - next_offset_);
  next_offset_ = end;
  const MutableBytes buffer = lease.buffer().first(round_up(end - begin, file.alignment()));
  std::promise<void> done;
  reads_.push_back({std::move(lease), done.get_future()});
  io_.read(file, begin, buffer, end - begin,
           [done = std::move(done)](const std::exception_ptr& failure) mutable {
             failure ? done.set_exception(failure) : done.set_value();
           });
}

}  // namespace gpusort
