#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer_ring.hpp"
#include "base/byte_stream.hpp"
#include "io/engine.hpp"
#include "io/file_version.hpp"
#include "io/watched_file.hpp"

namespace gpusort {

/// One input: a file, or a stream such as a pipe. It is opened only when it is first read, and is
/// small while it is closed, so a sort may have very many. Every peek and every read throws
/// `kIo` if a file has changed since the Input was made. One thread at a time.
class Input {
 public:
  /// "-" is standard input. `path` must outlive the Input. Throws if the file is missing,
  /// unreadable or a folder. The caller must wait for `tick` before the first read.
  Input(const std::string& path, TimestampTick& tick);
  /// An input of `bytes` in memory. Both arguments must outlive it.
  Input(const std::string& name, Bytes bytes);
  Input(std::string&&, TimestampTick&) = delete;
  Input(std::string&&, Bytes) = delete;

  /// For messages, and not yet escaped. It lasts as long as the constructor's argument.
  [[nodiscard]] const std::string& name() const { return *name_; }
  /// The version of the file that is being read, if the input is a regular file.
  [[nodiscard]] const FileVersion& version() const { return version_; }
  [[nodiscard]] bool is_same_file(const struct stat& other) const {
    return version_.is_same_file(other);
  }
  /// The bytes that are left, if this is a file or `peek` has met its end.
  [[nodiscard]] std::optional<u64> remaining() const;
  /// Whether it comes from a stream or a disk, and not from memory.
  [[nodiscard]] bool is_slow_to_read();
  /// The bytes that were skipped or read. While a decoded input is open, these are decoded bytes,
  /// counted from the call of `decode`.
  [[nodiscard]] u64 consumed() const;
  /// Like `consumed`, but in bytes of the file itself, before any decoding.
  [[nodiscard]] u64 stored_consumed() const;
  /// Whether reading can continue after `close`. That is true of a file that is not decoded.
  [[nodiscard]] bool is_file() const { return is_file_; }
  [[nodiscard]] bool is_decoded() const { return reading_ && reading_->stored != nullptr; }
  /// Whether it is a pipe, a socket or a device, whose reads may wait for another program.
  [[nodiscard]] bool is_pipe() const { return is_pipe_; }
  /// Whether it is an open pipe to which nothing new is written within some milliseconds.
  [[nodiscard]] bool is_stalled() const;
  [[nodiscard]] bool is_open() const { return reading_ && reading_->file; }

  /// Throws `kBadInput` with its name in front.
  [[noreturn]] void refuse(const std::string& message) const;

  /// Throws `kIo` if its path now leads to another file or to other content.
  void require_unchanged() const;

  /// Opens the input, which the first peek also does. A FIFO waits here for its writer. An open
  /// Input must not be moved.
  void open();
  /// Returns the next `bytes`, or fewer at the end, and leaves them to be read. The view lasts
  /// until the next call.
  [[nodiscard]] Bytes peek(u64 bytes) { return ahead().peek(bytes); }
  /// As ByteStream::read.
  [[nodiscard]] u64 read(MutableBytes target) { return ahead().read(target); }
  /// The last byte, if some are left and `remaining()` is known.
  [[nodiscard]] std::optional<u8> last_byte();
  /// Drops `bytes` of what was peeked at.
  void skip(u64 bytes) { ahead().skip(bytes); }
  /// Drops the next `bytes`, or all that are left. In a file this seeks instead of reading.
  void pass_over(u64 bytes);
  /// Replaces the rest of the input by the stream that `wrap` makes of it, such as a decompressor.
  void decode(const std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream>)>& wrap);
  /// Closes an input that `is_file`, and returns that file, for a reader of its own.
  [[nodiscard]] File take_file();
  /// Frees the descriptor and the peeked bytes. Unless `is_file()`, nothing more can be read.
  void close();

 private:
  friend class InputReader;

  /// What only an open input needs.
  struct Reading {
    std::unique_ptr<WatchedFile> file;  ///< Null for bytes in memory, and after a stream's end.
    std::unique_ptr<Lookahead> ahead;
    const Lookahead* stored = nullptr;  ///< The raw stream under the decoders, if there are any.
    u64 stored_passed = 0;              ///< The bytes consumed before `stored` began.
  };

  Lookahead& ahead();
  /// Forgets what was peeked at in a file.
  void drop_lookahead();
  [[nodiscard]] WatchedFile& watched() const { return *reading_->file; }
  /// Where the next byte lies in a file.
  [[nodiscard]] u64 offset() const { return start_ + consumed(); }

  const std::string* name_;
  FileVersion version_;
  std::unique_ptr<Reading> reading_;
  u64 passed_ = 0;      // What was consumed other than through the lookahead.
  u64 start_ : 60 = 0;  // The first offset. An inherited descriptor's may not be 0.
  bool is_inherited_ : 1 = false;
  bool is_file_ : 1 = false;
  bool is_pipe_ : 1 = false;
  bool has_ended_ : 1 = false;  // Whether it is a stream that was closed.
};

/// Lets a read go straight to where its bytes are wanted. It returns the memory for `size` bytes
/// that come `ahead` bytes after all pieces so far, or null if they must go through a ring. For
/// direct I/O, the memory must be `page_aligned`.
using Landing = std::function<u8*(u64 ahead, u64 size, bool page_aligned)>;

struct ReadLimits {
  u64 ahead = kUnlimited;  ///< The most reads in flight.
  u64 bytes = kUnlimited;  ///< The most in one read, so that tests can make pieces end anywhere.
  u64 total = kUnlimited;  ///< The most bytes to read in all.
};

/// Reads the rest of an input into a ring's buffers, as far ahead as the ring allows. The reader
/// only writes to the buffers, so they may be write-combined. Its destructor closes the input.
class InputReader {
 public:
  InputReader(Input& input, Io& io, const ReadLimits& limits = {}, Landing landing = {});
  InputReader(const InputReader&) = delete;
  InputReader& operator=(const InputReader&) = delete;
  ~InputReader();

  /// Returns the next piece, never an empty one, or nothing at the end.
  /// Reads that it starts go to the landing, or else to `ring`. A piece of a file that has changed
  /// is never returned.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  struct Read {
    Lease lease;
    std::future<void> done;
  };

  std::optional<Lease> next_of_stream(BufferRing& ring);
  std::optional<Lease> next_of_file(BufferRing& ring);
  [[nodiscard]] std::optional<Lease> try_land(u64 ahead, u64 size, u64 alignment) const;
  [[nodiscard]] std::optional<Lease> buffer_for_read(BufferRing& ring) const;
  void start_read(Lease lease);

  Input& input_;
  Io& io_;
  ReadLimits limits_;
  Landing landing_;
  u64 next_offset_;
  u64 wanted_;  // What `limits_.total` has left.
  std::deque<Read> reads_;
};

}  // namespace gpusort
