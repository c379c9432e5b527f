#pragma once

#include "io/file.hpp"

namespace gpusort {

/// A part of a file on a tmpfs, mapped to be filled. Its pages count in this process's RSS only
/// while a call is at work on them. Offsets are the file's. Thread-safe.
class Mapping {
 public:
  /// `offset` and `size` are whole huge pages. If mapping fails, so does every call.
  Mapping(const File& file, u64 offset, u64 size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] u64 offset() const { return offset_; }

  /// Asks the kernel to back the aligned part of [begin, end) with huge pages. The range must lie
  /// within the file's size. This is several times faster than reserving small pages, and threads
  /// can do it in parallel. Returns false if it is not worth trying again.
  [[nodiscard]] bool try_huge_pages(u64 begin, u64 end) const;

  /// Returns false, rather than risk a SIGBUS, if the pages cannot be had.
  [[nodiscard]] bool try_write(u64 offset, Bytes bytes) const;

 private:
  const File& file_;
  u64 offset_;
  u64 area_bytes_;
  void* area_;
  u8* data_ = nullptr;
};

}  // namespace gpusort
