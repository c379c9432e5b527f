#pragma once

#include <cstring>
#include <optional>
#include <utility>

#include "format/csv/quoting.hpp"
#include "format/key_value/walk.hpp"
#include "keys/cells.hpp"

namespace gpusort {

/// Finds the records of a buffer on the host, one by one. It leaves out the blank rows of CSV.
class RecordSplitter {
 public:
  /// `kReadSlack` bytes must follow `bytes`.
  RecordSplitter(const RecordFormat& format, Bytes bytes) : format_(format), rest_(bytes) {}

  /// Returns the content of the next whole record, if there is one.
  [[nodiscard]] std::optional<ByteView> next() {
    while (const std::optional<u64> size = next_size()) {
      const ByteView content{rest_.data(), static_cast<u32>(*size) - format_.trailer_size()};
      rest_ = rest_.subspan(*size);
      ++count_;
      if (!format_.drops_blank_rows() || !is_blank_row(content, format_.delimiter)) return content;
    }
    return std::nullopt;
  }

  /// The records so far, blank rows too.
  [[nodiscard]] u64 count() const { return count_; }
  /// After the last record: whether part of another follows.
  [[nodiscard]] bool is_within_record() const { return !rest_.empty(); }

 private:
  [[nodiscard]] std::optional<u64> next_size() const {
    if (format_.is_fixed())
      return format_.fixed_size <= rest_.size() ? std::optional(format_.fixed_size) : std::nullopt;
    if (format_.states_size()) {
      const u64 size = whole_key_value_size(rest_);
      return size > 0 ? std::optional(size) : std::nullopt;
    }
    const QuoteScanner scanner{format_, rest_.data()};
    Quoting state = Quoting::kOutside;
    for (u64 begin = 0; begin < rest_.size();) {
      const void* last = std::memchr(&rest_[begin], format_.terminator, rest_.size() - begin);
      if (last == nullptr) break;
      const u64 end = static_cast<const u8*>(last) + 1 - rest_.data();
      if (format_.has_quotes()) state = scanner.after(state, std::exchange(begin, end), end);
      if (state != Quoting::kInside && !scanner.is_escaped_outside(end - 1)) return end;
    }
    return std::nullopt;
  }

  RecordFormat format_;
  Bytes rest_;
  u64 count_ = 0;
};

}  // namespace gpusort
