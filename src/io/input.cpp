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

bool Input::is_same_file(const struct stat& other) const {
  return other.st_dev == status_.st_dev && other.st_ino == status_.st_ino;
}

std::optional<u64> Input::remaining() const {
  if (stream_ended_) return peeked_.size() - peeked_begin_;
  if (!is_file_) return std::nullopt;
  return status_.st_size - start_ - consumed_;
}

bool Input::is_slow_to_read() {
  if (!is_file_) return !stream_ended_;
  return !file().in_memory() && !file().mostly_cached();
}

File& Input::file() {
  if (!file_) {
    file_ = path_ == "-" ? File::duplicate(STDIN_FILENO, name_) : File::open(path_, O_RDONLY);
    if (!is_file_) file_->enlarge_pipe();
  }
  return *file_;
}

Bytes Input::peek(u64 bytes) {
  bytes = std::min(bytes, remaining().value_or(kUnlimited));
  const u64 held = peeked_.size() - peeked_begin_;
  if (held < bytes && !stream_ended_) {
    peeked_.erase(peeked_.begin(), peeked_.end() - static_cast<std::ptrdiff_t>(held));
    peeked_begin_ = 0;
    peeked_.resize(bytes);
    const MutableBytes missing = MutableBytes(peeked_).subspan(held);
    if (is_file_) {
      file().read_at(start_ + consumed_ + held, missing, missing.size());
    } else {
      const auto count = file().read(missing);
      stream_ended_ = count < missing.size();
      peeked_.resize(held + count);
    }
  }
  return Bytes(peeked_).subspan(peeked_begin_, std::min(bytes, peeked_.size() - peeked_begin_));
}

void Input::skip(u64 bytes) {
  peeked_begin_ += bytes;
  consumed_ += bytes;
}

void Input::close() {
  file_.reset();
  peeked_ = std::vector<u8>();
  peeked_begin_ = 0;
}

InputReader::InputReader(Input& input, Io& io, const ReadLimits& limits)
    : input_(input), io_(io), limits_(limits), next_offset_(input.start_ + input.consumed_) {
  // The flags of standard input are shared with other processes, so they stay as they are.
  if (input.is_file_ && input.remaining() >= kMinDirectBytes && input.path_ != "-" &&
      !input.file().mostly_cached()) {
    input.file().try_direct();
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
  Lease lease = ring.acquire();
  const auto busy = io_.clock().busy(Stage::kRead);
  const u64 peeked = input_.peeked_.size() - input_.peeked_begin_;
  const MutableBytes room = lease.buffer().first(std::min(ring.buffer_bytes(), limits_.bytes));
  u64 size = std::min<u64>(peeked, room.size());
  std::ranges::copy(input_.peek(size), room.data());
  input_.skip(size);
  if (!input_.stream_ended_) {
    const u64 count = input_.file().read(room.subspan(size));
    input_.consumed_ += count;
    size += count;
    input_.stream_ended_ = size < room.size();
  }
  if (size == 0) return std::nullopt;
  lease.set_data(0, size);
  return lease;
}

std::optional<Lease> InputReader::next_of_file(BufferRing& ring) {
  const u64 size = input_.status_.st_size;
  while (next_offset_ < size && reads_.size() < limits_.ahead) {
    std::optional<Lease> lease = reads_.empty() ? ring.acquire() : ring.try_acquire();
    if (!lease) break;
    start_read(std::move(*lease));
  }
  if (reads_.empty()) {
    if (input_.file().status().st_size != input_.status_.st_size) {
      throw Error(ErrorCode::kIo,
                  printable(input_.name_) + ": the file changed its size while it was read");
    }
    // Leaves a shared offset where plain reads would have.
    ::lseek(input_.file().descriptor(), 0, SEEK_END);
    return std::nullopt;
  }
  Read read = std::move(reads_.front());
  reads_.pop_front();
  read.done.get();
  input_.consumed_ += read.lease.size();
  return std::move(read.lease);
}

void InputReader::start_read(Lease lease) {
  const File& file = input_.file();
  const u64 begin = round_down(next_offset_, file.alignment());
  const u64 size = round_up(std::min<u64>(lease.buffer().size(), limits_.bytes), file.alignment());
  const u64 end = std::min<u64>(begin + size, input_.status_.st_size);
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
