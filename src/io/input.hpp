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
#include "io/file.hpp"

namespace gpusort {

/// One input: a file, or a stream such as a pipe. It is opened only when it is first read, so a
/// sort may have more inputs than descriptors. One thread at a time.
class Input {
 public:
  /// "-" is standard input. Throws if `path` is missing, unreadable or a folder.
  explicit Input(std::string path);
  /// An input of `bytes` in memory, which must outlive it.
  Input(std::string name, Bytes bytes);

  /// For messages, and not yet escaped.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_same_file(const struct stat& other) const;
  /// The bytes that are left, if this is a file or `peek` has met its end.
  [[nodiscard]] std::optional<u64> remaining() const;
  /// Whether it comes from a stream or a disk, and not from memory.
  [[nodiscard]] bool is_slow_to_read();
  /// The bytes that were skipped or read, since `decode` if that was called.
  [[nodiscard]] u64 consumed() const { return passed_ + (ahead_ ? ahead_->consumed() : 0); }
  /// The same in bytes of the file itself.
  [[nodiscard]] u64 stored_consumed() const {
    return !is_decoded_ ? consumed()
                        : stored_passed_ + (stored_ != nullptr ? stored_->consumed() : 0);
  }
  /// Whether it can be closed and then read on, as a file that is not decoded can.
  [[nodiscard]] bool is_file() const { return is_file_; }
  [[nodiscard]] bool is_open() const { return file_ != nullptr; }

  /// Throws `kBadInput` with its name in front.
  [[noreturn]] void refuse(const std::string& message) const;

  /// Happens by itself at the first look. A FIFO waits here for its writer.
  void open();
  /// Returns the next `bytes`, or fewer at the end, and leaves them to be read. The view lasts
  /// until the next call.
  [[nodiscard]] Bytes peek(u64 bytes) { return ahead().peek(bytes); }
  /// Drops `bytes` of what was peeked at.
  void skip(u64 bytes) { ahead().skip(bytes); }
  /// Drops the next `bytes`, or all that are left. A file is not read for that.
  void pass_over(u64 bytes);
  /// From now on it is the stream that `wrap` makes of the rest.
  void decode(const std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream>)>& wrap);
  /// Frees the descriptor and what was peeked at. Unless it is a file, that is its end.
  void close();

 private:
  friend class InputReader;

  Lookahead& ahead();
  /// Forgets what was peeked at in a file.
  void drop_lookahead();

  std::string path_;
  std::string name_;
  struct stat status_{};
  bool is_file_ = false;
  bool is_decoded_ = false;
  bool has_ended_ = false;  // Whether it is a stream that was closed.
  u64 start_ = 0;           // An inherited descriptor may stand anywhere.
  u64 passed_ = 0;          // What was consumed other than through `ahead_`.
  u64 stored_passed_ = 0;
  std::unique_ptr<File> file_;
  std::unique_ptr<Lookahead> ahead_;
  const Lookahead* stored_ = nullptr;  // Under the decoders.
};

struct ReadLimits {
  u64 ahead = kUnlimited;    ///< The most reads in flight.
  bool fills_pieces = true;  ///< Otherwise a stream gives what has come so far.
  u64 bytes = kUnlimited;    ///< The most in one read, so that tests can make pieces end anywhere.
  u64 total = kUnlimited;    ///< It ends after so many bytes, if the input does not before.
};

/// Reads the rest of an input into a ring's buffers, as far ahead as the ring allows. It only
/// writes to them, so they may be write-combined. It closes the input when it is destroyed.
class InputReader {
 public:
  InputReader(Input& input, Io& io, const ReadLimits& limits = {});
  InputReader(const InputReader&) = delete;
  InputReader& operator=(const InputReader&) = delete;
  ~InputReader();

  /// Returns the next piece, never an empty one, or nothing at the end.
  /// Reads that it starts go to `ring`. Throws if a file has changed its size.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  struct Read {
    Lease lease;
    std::future<void> done;
  };

  std::optional<Lease> next_of_stream(BufferRing& ring);
  std::optional<Lease> next_of_file(BufferRing& ring);
  void start_read(Lease lease);

  Input& input_;
  Io& io_;
  ReadLimits limits_;
  u64 next_offset_;
  u64 wanted_;  // What `limits_.total` has left.
  std::deque<Read> reads_;
};

}  // namespace gpusort
