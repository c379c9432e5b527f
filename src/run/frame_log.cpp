#include "run/frame_log.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "run/checksum.hpp"

namespace gpusort {
namespace {

/// A frame is the payload's checksum (8 bytes), its size (4), then the payload.
using FrameHeader = std::array<u8, FrameLog::kFrameOverhead>;

}  // namespace

FrameLog::FrameLog(File file, u64 memory_bytes)
    : memory_bytes_(memory_bytes), file_(std::move(file)), file_bytes_(file_->status().st_size) {}

u64 FrameLog::end() const {
  const std::lock_guard lock(mutex_);
  return file_bytes_ + newest_.size();
}

u64 FrameLog::file_bytes() const {
  const std::lock_guard lock(mutex_);
  return file_bytes_;
}

void FrameLog::append(Bytes payload) {
  const u64 sum = checksum(payload);
  const auto size = static_cast<u32>(payload.size());
  FrameHeader header{};
  std::memcpy(header.data(), &sum, sizeof sum);
  std::memcpy(header.data() + sizeof sum, &size, sizeof size);

  const std::lock_guard lock(mutex_);
  if (newest_.size() + header.size() + size > memory_bytes_) write_newest();
  newest_.insert(newest_.end(), header.begin(), header.end());
  newest_.insert(newest_.end(), payload.begin(), payload.end());
}

void FrameLog::write_newest() {
  if (!file_) file_ = File::create_temporary(folder_);
  file_->write_at(file_bytes_, newest_);
  file_bytes_ += newest_.size();
  newest_.clear();
}

void FrameLog::sync() {
  const std::lock_guard lock(mutex_);
  write_newest();
  if (file_) file_->sync();
}

std::vector<u8> FrameLog::read(u64& offset, u64 padding) const {
  const std::lock_guard lock(mutex_);
  FrameHeader header{};
  const u64 limit = file_bytes_ + (offset < file_bytes_ ? 0 : newest_.size());
  const bool has_header = offset <= limit && limit - offset >= header.size();
  if (has_header) copy(offset, header);
  u64 sum = 0;
  u32 size = 0;
  std::memcpy(&sum, header.data(), sizeof sum);
  std::memcpy(&size, header.data() + sizeof sum, sizeof size);
  const u64 end = offset + header.size() + size;
  if (has_header && end <= limit) {
    std::vector<u8> padded(size + padding);
    const MutableBytes payload(padded.data(), size);
    copy(offset + header.size(), payload);
    if (checksum(payload) == sum) {
      offset = end;
      return padded;
    }
  }
  throw_damaged(file_ ? file_->name() : "an index in memory", offset);
}

void FrameLog::discard(u64 begin, u64 end) const {
  const std::lock_guard lock(mutex_);
  if (file_ && begin < file_bytes_) file_->discard(begin, std::min(end, file_bytes_) - begin);
}

void FrameLog::copy(u64 offset, MutableBytes target) const {
  if (file_ && offset < file_bytes_) return file_->read_at(offset, target, target.size());
  std::copy_n(newest_.data() + (offset - file_bytes_), target.size(), target.data());
}

}  // namespace gpusort
