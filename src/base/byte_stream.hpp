#pragma once

#include <memory>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// Bytes that can only be read in order. One thread at a time.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Blocks until some bytes arrive, stores them at the front of `target`, and returns their count,
  /// which is 0 only at the end of the stream. `target` must not be empty.
  [[nodiscard]] virtual u64 read(MutableBytes target) = 0;
};

/// Moves as much of `source` as fits to `target`, and returns how much that is.
u64 take_front(Bytes& source, MutableBytes target);

/// Returns the `parts` one after the other. Their bytes must outlive the stream.
[[nodiscard]] std::unique_ptr<ByteStream> make_memory_stream(std::vector<Bytes> parts);

/// A buffered stream that allows peeking. A returned view is valid until the next peek or read.
class Lookahead final : public ByteStream {
 public:
  explicit Lookahead(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  /// Returns the next `bytes`, or fewer at the end.
  [[nodiscard]] Bytes peek(u64 bytes);
  /// Returns all buffered bytes, after one read if there are none. Empty only at the end.
  [[nodiscard]] Bytes peek_some();
  /// Drops `bytes` of what was peeked at.
  void skip(u64 bytes);
  [[nodiscard]] u64 read(MutableBytes target) override;

  /// The bytes that were skipped or read.
  [[nodiscard]] u64 consumed() const { return consumed_; }
  [[nodiscard]] u64 held() const { return end_ - begin_; }
  /// Whether the source has ended, so that only the buffered bytes remain.
  [[nodiscard]] bool has_met_end() const { return has_met_end_; }

 private:
  /// Reads once, after making room to hold `bytes`.
  void fetch(u64 bytes);

  std::unique_ptr<ByteStream> source_;
  std::vector<u8> buffer_;
  u64 begin_ = 0;
  u64 end_ = 0;
  u64 consumed_ = 0;
  bool has_met_end_ = false;
};

}  // namespace gpusort
