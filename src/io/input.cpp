#include "io/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Whether a file's stated size can be trusted. Those of /proc and /sys state 0 or one page, and
/// take no blocks; they are read as streams.
bool has_true_size(const struct stat& status) {
  return S_ISREG(status.st_mode) && (status.st_blocks > 0 || status.st_size > ::getpagesize());
}

/// Throws unless a file that was read to its end still has `size` bytes.
void finish_file(const File& file, off_t size) {
  if (file.status().st_size != size) {
    throw Error(ErrorCode::kIo,
                printable(file.name()) + ": the file changed its size while it was read");
  }
  ::lseek(file.descriptor(), 0, SEEK_END);  // Leaves a shared offset where plain reads would have.
}

class FileRange final : public ByteStream {
 public:
  FileRange(const File& file, u64 begin, u64 end) : file_(file), next_(begin), end_(end) {}

  u64 read(MutableBytes target) override {
    target = target.first(std::min<u64>(target.size(), end_ - next_));
    if (target.empty()) finish_file(file_, static_cast<off_t>(end_));
    file_.read_at(next_, target, target.size());
    next_ += target.size();
    return target.size();
  }

 private:
  const File& file_;
  u64 next_;
  const u64 end_;
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(Bytes bytes) : rest_(bytes) {}

  u64 read(MutableBytes target) override { return take_front(rest_, target); }

 private:
  Bytes rest_;
};

class PipeStream final : public ByteStream {
 public:
  /// With no file it is empty.
  explicit PipeStream(const File* file) : file_(file) {}

  u64 read(MutableBytes target) override { return file_ != nullptr ? file_->read(target) : 0; }

 private:
  const File* file_;
};

}  // namespace

Input::Input(std::string path)
    : path_(std::move(path)), name_(path_ == "-" ? "standard input" : path_) {
  const bool inherited = path_ == "-";
  const bool readable =
      inherited ? ::fstat(STDIN_FILENO, &status_) == 0
                : ::stat(path_.c_str(), &status_) == 0 && ::eaccess(path_.c_str(), R_OK) == 0;
  if (!readable) throw_system_error(errno, name_, "read");
  if (S_ISDIR(status_.st_mode)) throw_system_error(EISDIR, name_, "read");
  is_file_ = has_true_size(status_);
  if (is_file_ && inherited) {
    start_ = std::clamp<off_t>(::lseek(STDIN_FILENO, 0, SEEK_CUR), 0, status_.st_size);
  }
}

Input::Input(std::string name, Bytes bytes)
    : name_(std::move(name)),
      ahead_(std::make_unique<Lookahead>(std::make_unique<MemoryStream>(bytes))) {}

bool Input::is_same_file(const struct stat& other) const {
  return other.st_dev == status_.st_dev && other.st_ino == status_.st_ino;
}

std::optional<u64> Input::remaining() const {
  if (is_file_) return status_.st_size - start_ - consumed();
  if (ahead_ && ahead_->has_met_end()) return ahead_->held();
  return has_ended_ ? std::optional<u64>(0) : std::nullopt;
}

bool Input::is_slow_to_read() {
  if (!is_file_) return !remaining();
  open();
  return !file_->in_memory() && !file_->mostly_cached();
}

void Input::refuse(const std::string& message) const {
  throw Error(ErrorCode::kBadInput, printable(name_) + ": " + message);
}

void Input::open() {
  if (file_ || has_ended_) return;
  file_ = std::make_unique<File>(path_ == "-" ? File::duplicate(STDIN_FILENO, name_)
                                              : File::open(path_, O_RDONLY));
  if (!is_file_) file_->enlarge_pipe();
}

Lookahead& Input::ahead() {
  if (ahead_) return *ahead_;
  open();
  std::unique_ptr<ByteStream> source = std::make_unique<PipeStream>(file_.get());
  if (is_file_) source = std::make_unique<FileRange>(*file_, start_ + passed_, status_.st_size);
  ahead_ = std::make_unique<Lookahead>(std::move(source));
  return *ahead_;
}

void Input::decode(
    const std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream>)>& wrap) {
  const Lookahead& rest = ahead();
  if (!std::exchange(is_decoded_, true)) {
    stored_ = &rest;
    stored_passed_ = passed_;
  }
  ahead_ = std::make_unique<Lookahead>(wrap(std::move(ahead_)));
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
  ahead_.reset();
}

void Input::close() {
  stored_passed_ = stored_consumed();
  stored_ = nullptr;
  drop_lookahead();
  file_.reset();
  has_ended_ = !is_file_;
}

InputReader::InputReader(Input& input, Io& io, const ReadLimits& limits)
    : input_(input),
      io_(io),
      limits_(limits),
      next_offset_(input.start_ + input.consumed()),
      wanted_(limits.total) {
  input.open();
  if (!input.is_file_) return;
  input.drop_lookahead();
  // The flags of standard input are shared with other processes, so they stay as they are.
  if (input.remaining() >= kMinDirectBytes && input.path_ != "-" && !input.file_->mostly_cached()) {
    input.file_->try_direct();
  }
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
  Lease lease = ring.acquire();
  const auto busy = io_.clock().busy(input_.is_decoded_ ? Stage::kCodec : Stage::kRead);
  const MutableBytes room =
      lease.buffer().first(std::min({ring.buffer_bytes(), limits_.bytes, wanted_}));
  u64 size = 0;
  while (const u64 count = input_.ahead().read(room.subspan(size))) {
    size += count;
    if (size == room.size() || !limits_.fills_pieces) break;
  }
  if (size == 0) return std::nullopt;
  wanted_ -= size;
  lease.set_data(0, size);
  return lease;
}

std::optional<Lease> InputReader::next_of_file(BufferRing& ring) {
  const u64 size = input_.status_.st_size;
  while (next_offset_ < size && wanted_ > 0 && reads_.size() < limits_.ahead) {
    std::optional<Lease> lease = reads_.empty() ? ring.acquire() : ring.try_acquire();
    if (!lease) break;
    start_read(std::move(*lease));
  }
  if (reads_.empty()) {
    finish_file(*input_.file_, input_.status_.st_size);
    return std::nullopt;
  }
  Read read = std::move(reads_.front());
  reads_.pop_front();
  read.done.get();
  input_.passed_ += read.lease.size();
  return std::move(read.lease);
}

void InputReader::start_read(Lease lease) {
  const File& file = *input_.file_;
  const u64 begin = round_down(next_offset_, file.alignment());
  const u64 size = round_up(std::min<u64>(lease.buffer().size(), limits_.bytes), file.alignment());
  const u64 most = std::min<u64>(begin + size, input_.status_.st_size) - next_offset_;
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
