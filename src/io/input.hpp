#pragma once

#include <deque>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer_ring.hpp"
#include "io/engine.hpp"
#include "io/file.hpp"

namespace gpusort {

/// One input: a file, or a stream such as a pipe. It is opened only when it is first read, so a
/// sort may have more inputs than descriptors. One thread at a time.
class Input {
 public:
  /// "-" is standard input. Throws if `path` is missing, unreadable or a folder.
  explicit Input(std::string path);

  /// For messages, and not yet escaped.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_same_file(const struct stat& other) const;
  /// The bytes that are left, if this is a file or `peek` has met its end.
  [[nodiscard]] std::optional<u64> remaining() const;
  /// Whether it comes from a stream or a disk, and not from memory.
  [[nodiscard]] bool is_slow_to_read();
  /// The bytes that were skipped or read.
  [[nodiscard]] u64 consumed() const { return consumed_; }

  /// Returns the next `bytes`, or fewer at the end, and leaves them to be read. The view lasts
  /// until the next call.
  [[nodiscard]] Bytes peek(u64 bytes);
  /// Drops `bytes` of what was peeked at.
  void skip(u64 bytes);
  /// Frees the descriptor of an input that will not be read again.
  void close();

 private:
  friend class InputReader;

  File& file();

  std::string path_;
  std::string name_;
  struct stat status_{};
  bool is_file_ = false;
  u64 start_ = 0;  // An inherited descriptor may stand anywhere.
  u64 consumed_ = 0;
  std::optional<File> file_;
  std::vector<u8> peeked_;
  u64 peeked_begin_ = 0;
  bool stream_ended_ = false;
};

struct ReadLimits {
  u64 ahead = kUnlimited;  ///< The most reads in flight.
  u64 bytes = kUnlimited;  ///< The most in one read, so that tests can make pieces end anywhere.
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
  std::deque<Read> reads_;
};

}  // namespace gpusort
