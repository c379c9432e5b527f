#pragma once

#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "format/schema.hpp"

namespace gpusort {

/// The longest record, whatever the budget.
inline constexpr u64 kMaxRecordBytes = kGiB;

/// Finds the records of a stream on the host, wherever the stream's pieces end.
class RecordSplitter {
 public:
  explicit RecordSplitter(const RecordFormat& format) : format_(format) {}

  /// Takes the next piece, once `next` has used up the last. `kReadSlack` bytes must follow it.
  void feed(Bytes piece) { rest_ = piece; }

  /// Returns the content of the next record, or nothing if it needs another piece. In that case
  /// the records returned so far are lost, and `before_loss()` is the last chance to copy them.
  template <class Function>
  [[nodiscard]] std::optional<ByteView> next(const Function& before_loss) {
    const std::optional<u64> missing = bytes_to_record_end();
    const Bytes taken = rest_.first(missing.value_or(rest_.size()));
    rest_ = rest_.subspan(taken.size());
    if (missing && held_ == 0) return content(taken);
    if (!missing) before_loss();
    hold(taken);
    if (!missing) return std::nullopt;
    return content(Bytes(joined_).first(std::exchange(held_, 0)));
  }

  [[nodiscard]] std::optional<ByteView> next() {
    return next([] {});
  }

  /// The memory that it has taken for records that span pieces.
  [[nodiscard]] u64 held_bytes() const { return joined_.size(); }

 private:
  [[nodiscard]] std::optional<u64> bytes_to_record_end() const {
    if (format_.is_fixed()) {
      const u64 missing = format_.fixed_size - held_;
      return missing <= rest_.size() ? std::optional(missing) : std::nullopt;
    }
    const void* end =
        rest_.empty() ? nullptr : std::memchr(rest_.data(), format_.terminator, rest_.size());
    if (end == nullptr) return std::nullopt;
    return static_cast<const u8*>(end) + 1 - rest_.data();
  }

  [[nodiscard]] ByteView content(Bytes record) const {
    return {record.data(), static_cast<u32>(record.size()) - format_.trailer_size()};
  }

  void hold(Bytes bytes) {
    if (bytes.empty()) return;
    if (held_ + bytes.size() > kMaxRecordBytes) {
      throw Error(ErrorCode::kBadInput, "a record is longer than the limit of 1 GiB");
    }
    joined_.resize(held_ + bytes.size() + kReadSlack);
    std::memcpy(joined_.data() + held_, bytes.data(), bytes.size());
    held_ += bytes.size();
  }

  RecordFormat format_;
  Bytes rest_;
  std::vector<u8> joined_;  // A record that spans pieces.
  u64 held_ = 0;
};

}  // namespace gpusort
