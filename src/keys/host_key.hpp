#pragma once

#include <vector>

#include "base/errors.hpp"
#include "keys/encoder.hpp"

namespace gpusort {

/// Holds the key of one record at a time, for work that streams on the host.
class HostKey {
 public:
  /// Encodes the key of `record`. The key's slice points into the record until `detach`. Returns
  /// false if the record has a value that is not of its key's type.
  bool assign(const KeySpec& spec, ByteView record) {
    const KeyMeasure measure = spec.encoded_size != KeySpec::kVaries
                                   ? KeyMeasure{spec.encoded_size}
                                   : encode_key(spec, record, KeyMeasure{});
    const u64 size = measure.size;
    if (size + record.size > kMaxKeyBytes) {
      throw Error(ErrorCode::kBadInput, "a record's keys are over 3 GiB long; use fewer keys");
    }
    if (slice_.size() > kPageBytes) slice_ = std::vector<u8>();
    encode_key(spec, record, KeyWriter{room(encoded_, size)});
    view_ = spec.key({encoded_.data(), static_cast<u32>(size)}, record);
    return !measure.has_bad_value;
  }

  /// Copies the slice, so that the key outlives its record.
  void detach() {
    if (view_.slice.size == 0 || view_.slice.data == slice_.data()) return;
    std::memcpy(room(slice_, view_.slice.size), view_.slice.data, view_.slice.size);
    view_.slice.data = slice_.data();
  }

  [[nodiscard]] const KeyView& view() const { return view_; }
  [[nodiscard]] u64 held_bytes() const { return encoded_.size() + slice_.size(); }

 private:
  static u8* room(std::vector<u8>& storage, u64 size) {
    if (storage.size() < size + kReadSlack) storage = std::vector<u8>(size + kReadSlack);
    return storage.data();
  }

  std::vector<u8> encoded_;
  std::vector<u8> slice_;
  KeyView view_;
};

}  // namespace gpusort
