#pragma once

#include <memory>

#include "pipeline/session.hpp"

namespace gpusort {

/// Fills one load at a time with the input. Where the plan allows, the load's worker meanwhile
/// finds the records that have arrived, and encodes their keys. One thread at a time.
class LoadFiller {
 public:
  /// `ring` is the backend's staging memory.
  LoadFiller(Session& session, BufferRing& ring) : session_(session), ring_(ring) {}

  /// Starts on the load for `turn`, which no batch may still use. Its first byte will be the
  /// input's byte `offset`.
  void begin(u64 turn, u64 offset);

  [[nodiscard]] u64 size() const { return size_; }
  /// Commits memory for `more` bytes after those so far, and returns the load's start.
  [[nodiscard]] Address start(u64 more = 0) {
    return session_.load(turn_, pad_ + size_ + more) + pad_;
  }

  /// As Landing, for the CPU. The bytes must fit in the load.
  [[nodiscard]] u8* land(u64 ahead, u64 size, bool page_aligned);
  /// Starts to append `piece`, unless it has landed in its place.
  void append(Lease piece);
  /// Counts `bytes` that the caller has put after those so far.
  void advance(u64 bytes);
  /// Drops all bytes, after an `open`.
  void clear() { size_ = 0; }

  /// Throws if an upload has failed.
  void check() { uploads_->check(); }
  /// Waits for all bytes so far, and opens a batch on `load`, which lies among them.
  [[nodiscard]] std::unique_ptr<Batch> open(const Load& load);

 private:
  /// Has the worker take the records so far, once they have arrived.
  void key_ahead();

  Session& session_;
  BufferRing& ring_;
  u64 turn_ = 0;
  u64 offset_ = 0;
  u64 size_ = 0;
  // A load starts `pad_` bytes into its memory, so that direct reads land on whole pages. That
  // holds where an address is `skew_` past the input's offset, modulo a page.
  u64 pad_ = 0;
  std::optional<u64> skew_;
  u64 next_step_ = kUnlimited;  // The size at which `key_ahead` is due.
  std::unique_ptr<BatchBuilder> builder_;
  std::unique_ptr<TaskGroup> uploads_ = std::make_unique<TaskGroup>();  // Since the last step.
  TaskGroup keying_;
};

}  // namespace gpusort
