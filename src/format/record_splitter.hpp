#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "format/csv/quoting.hpp"
#include "gpusort/text.hpp"
#include "keys/cells.hpp"

namespace gpusort {

/// A record does not fit in the memory that a reader on the host has for it.
class RecordTooLong : public Error {
 public:
  using Error::Error;
};

/// Finds the records of a stream on the host, wherever the stream's pieces end. It leaves out the
/// blank rows of CSV.
class RecordSplitter {
 public:
  /// A record that spans pieces may take `max_bytes`. For a longer one, `next` throws
  /// RecordTooLong.
  explicit RecordSplitter(const RecordFormat& format, u64 max_bytes = kMaxRecordBytes)
      : format_(format), max_bytes_(max_bytes) {}

  /// Takes the next piece, once `next` has used up the last. `kReadSlack` bytes must follow it.
  void feed(Bytes piece) { rest_ = piece; }

  /// Returns the content of the next record, or nothing if it needs another piece. In that case the
  /// views returned so far become invalid, and `before_loss()` is the last chance to copy them.
  template <class Function>
  [[nodiscard]] std::optional<ByteView> next(const Function& before_loss) {
    while (true) {
      const std::optional<Bytes> record = held_ == 0 ? take_in_place() : take_joined();
      if (!record) {
        before_loss();
        hold(rest_.size());
        return std::nullopt;
      }
      ++count_;
      const ByteView content{record->data(),
                             static_cast<u32>(record->size()) - format_.trailer_size()};
      if (!format_.drops_blank_rows() || !is_blank_row(content, format_.delimiter)) return content;
    }
  }

  [[nodiscard]] std::optional<ByteView> next() {
    return next([] {});
  }

  /// The records so far, blank rows too.
  [[nodiscard]] u64 count() const { return count_; }
  /// Whether the pieces so far end within a record.
  [[nodiscard]] bool is_within_record() const { return held_ > 0; }
  /// All that it was fed after the last record that it found.
  [[nodiscard]] std::array<Bytes, 2> unfinished() const {
    return {Bytes(joined_).first(held_), rest_};
  }
  /// The memory that it has taken for records that span pieces.
  [[nodiscard]] u64 held_bytes() const { return joined_.size(); }

 private:
  std::optional<Bytes> take_in_place() {
    for (std::optional<u64> end = 0; (end = possible_end(*end));) {
      if (!is_whole(rest_.first(*end))) continue;
      return std::exchange(rest_, rest_.subspan(*end)).first(*end);
    }
    return std::nullopt;
  }

  std::optional<Bytes> take_joined() {
    while (const std::optional<u64> end = possible_end(0)) {
      hold(*end);
      if (is_whole(Bytes(joined_).first(held_)))
        return Bytes(joined_).first(std::exchange(held_, 0));
    }
    return std::nullopt;
  }

  /// The first place after `from` in the rest of the piece where the record could end.
  [[nodiscard]] std::optional<u64> possible_end(u64 from) const {
    if (format_.trailer_size() == 0) {
      const u64 missing = (format_.is_fixed() ? format_.fixed_size : stated_size()) - held_;
      return missing <= rest_.size() ? std::optional(missing) : std::nullopt;
    }
    if (from == rest_.size()) return std::nullopt;
    const void* end = std::memchr(rest_.data() + from, format_.terminator, rest_.size() - from);
    if (end == nullptr) return std::nullopt;
    return static_cast<const u8*>(end) + 1 - rest_.data();
  }

  /// The size of the next key-value record. While its header is incomplete, returns the header's
  /// size.
  [[nodiscard]] u64 stated_size() const {
    if (held_ + rest_.size() < kKeyValueHeaderBytes) return kKeyValueHeaderBytes;
    u64 header = 0;
    for (u64 i = 0; i < kKeyValueHeaderBytes; ++i)
      header |= u64{i < held_ ? joined_[i] : rest_[i - held_]} << 8 * i;
    return key_value_size(header);
  }

  /// Whether `record`, which grows from call to call, ends outside quotes.
  bool is_whole(Bytes record) {
    if (!format_.has_quotes()) return true;
    const Quoting before = scanned_ == 0 ? Quoting::kOutside : Quoting::kInside;
    const QuoteScanner scanner{format_, record.data()};
    const bool is_open = scanner.after(before, scanned_, record.size()) == Quoting::kInside;
    scanned_ = is_open ? record.size() : 0;
    return !is_open;
  }

  /// Moves the next `size` bytes of the piece to the record that is being joined.
  void hold(u64 size) {
    if (size == 0) return;
    if (held_ + size > max_bytes_) throw_too_long();
    joined_.resize(held_ + size + kReadSlack);
    std::memcpy(joined_.data() + held_, rest_.data(), size);
    held_ += size;
    rest_ = rest_.subspan(size);
  }

  [[noreturn]] void throw_too_long() const {
    const std::string record = "record " + std::to_string(count_ + 1);
    if (max_bytes_ >= kMaxRecordBytes)
      throw RecordTooLong(ErrorCode::kBadInput, record + " is over the limit of 1 GiB");
    throw RecordTooLong(ErrorCode::kOutOfMemory, record + " is over " + format_size(max_bytes_) +
                                                     ", an eighth of the memory budget; raise " +
                                                     mention(Setting::kMemory));
  }

  RecordFormat format_;
  u64 max_bytes_;
  Bytes rest_;
  std::vector<u8> joined_;  // A record that spans pieces.
  u64 held_ = 0;
  u64 scanned_ = 0;  // The bytes of the current row that were scanned, up to a quoted terminator.
  u64 count_ = 0;
};

}  // namespace gpusort
