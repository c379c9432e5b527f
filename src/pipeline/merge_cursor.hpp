#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/mapped_buffer.hpp"
#include "format/record_meter.hpp"
#include "format/record_stream.hpp"
#include "plan/stream_plan.hpp"
#include "run/store/spilled_bytes.hpp"

namespace gpusort {

/// What the cursors of a merge share.
struct CursorPool {
  const Schema& schema;
  const StreamPlan& plan;
  PacketLog& log;
  u64 shares = 0;
  u64 share_bytes = 0;             ///< The buffer that each cursor may always have.
  std::atomic<u64> spare_bytes{};  ///< What is left for larger buffers.

  /// Divides the plan's memory among `cursors`, none of which may hold a buffer.
  void divide(u64 cursors);
  /// The size of a spilled packet. Each cursor holds one at a time.
  [[nodiscard]] u64 packet_bytes() const;
};

/// The front of one input of a merge, in host memory. One thread at a time.
class MergeCursor {
 public:
  MergeCursor(CursorPool& pool, std::unique_ptr<RecordStream> stream);
  /// For the result of an earlier pass.
  MergeCursor(CursorPool& pool, SpilledBytes records);

  [[nodiscard]] bool is_spilled_merge() const { return stream_ == nullptr; }
  [[nodiscard]] bool is_pipe() const { return stream_ && stream_->is_pipe(); }

  /// Reads until it can offer about `most_bytes`, and at least one record. It waits
  /// for a pipe only while it has no whole record, and calls `on_stall` if that takes a while.
  /// Returns false if the pool has no room for the record. Throws if the record is too long, or
  /// never ends.
  [[nodiscard]] bool make_offer(u64 most_bytes, const std::function<void()>& on_stall);

  /// After `make_offer`: some whole records, or none at the input's end.
  [[nodiscard]] Bytes offer() const { return held().first(offer_bytes_); }
  [[nodiscard]] bool is_last_offer() const { return has_ended_ && offer_bytes_ == held().size(); }
  /// The size of the offer's first record.
  [[nodiscard]] u64 head_bytes() const { return head_.bytes(); }
  /// Drops the `rows` at the front of the offer, which take `bytes`.
  void take(u64 bytes, u64 rows);
  /// The size of the offer that it would make next. See RoundSize.
  [[nodiscard]] u64 wished_bytes() const { return wished_bytes_; }
  /// Names the offer's row of that index, for messages.
  [[nodiscard]] std::string place(u64 row) const;

  /// Spills its buffer, and frees it. The next `make_offer` reads that back.
  void set_aside();

 private:
  [[nodiscard]] Bytes held() const { return buffer_.bytes().subspan(begin_, end_ - begin_); }
  /// Moves what it holds to the front of a buffer of `bytes`, or of more if it needs that.
  void rewind(u64 bytes);
  [[nodiscard]] bool try_resize(u64 bytes);
  [[nodiscard]] u64 read(MutableBytes target);
  /// Returns whether it holds a whole record.
  bool find_head();
  [[noreturn]] void refuse_head();

  CursorPool& pool_;
  const std::unique_ptr<RecordStream> stream_;
  SpilledBytes spilled_;  // It comes before the rest of the stream.
  std::vector<u8> packet_;
  Bytes unread_;  // Of `packet_`.
  bool has_ended_ = false;

  MappedBuffer buffer_;
  u64 begin_ = 0;
  u64 end_ = 0;
  RecordMeter head_;
  u64 metered_bytes_ = 0;
  u64 offer_bytes_ = 0;
  u64 wished_bytes_ = kUnlimited;
  u64 rows_ = 0;
};

}  // namespace gpusort
