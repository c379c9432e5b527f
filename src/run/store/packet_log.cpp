#include "run/store/packet_log.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "base/byte_stream.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {
namespace {

/// A packet is the payload's checksum (8 bytes), its size (4), then the payload.
using PacketHeader = std::array<u8, PacketLog::kPacketOverhead>;

/// Most index entries are no larger, and so take one read together with their header.
constexpr u64 kUsualPayloadBytes = 244;

/// Reads through `copy(offset, target)`, and not past `limit`. The first read takes `ahead` bytes
/// after the header. Returns nothing for a damaged packet.
template <class Copy>
std::optional<std::vector<u8>> take_packet(u64& offset, u64 limit, u64 padding, u64 ahead,
                                           const Copy& copy) {
  constexpr u64 kHeaderBytes = PacketLog::kPacketOverhead;
  if (offset > limit || limit - offset < kHeaderBytes) return std::nullopt;
  std::array<u8, kHeaderBytes + kUsualPayloadBytes> buffer{};
  const MutableBytes header =
      std::span(buffer).first(std::min(limit - offset, kHeaderBytes + ahead));
  copy(offset, header);
  u64 sum = 0;
  u32 size = 0;
  std::memcpy(&sum, header.data(), sizeof sum);
  std::memcpy(&size, header.data() + sizeof sum, sizeof size);
  const u64 end = offset + kHeaderBytes + size;
  if (end > limit) return std::nullopt;
  std::vector<u8> padded(size + padding);
  const MutableBytes payload(padded.data(), size);
  Bytes held = header.subspan(kHeaderBytes);
  const MutableBytes rest = payload.subspan(take_front(held, payload));
  if (!rest.empty()) copy(end - rest.size(), rest);
  if (checksum(payload) != sum) return std::nullopt;
  offset = end;
  return padded;
}

}  // namespace

std::vector<u8> read_packet(const File& file, u64 file_bytes, u64& offset) {
  std::optional<std::vector<u8>> payload =
      take_packet(offset, file_bytes, 0, /*ahead=*/0,
                  [&](u64 at, MutableBytes target) { file.read_at(at, target, target.size()); });
  if (!payload) throw_damaged(file.name(), offset);
  return std::move(*payload);
}

void PacketLog::adopt(File file) {
  file_bytes_ = file.status().st_size;
  file_ = std::move(file);
}

u64 PacketLog::end() const {
  const std::lock_guard lock(mutex_);
  return file_bytes_ + newest_.size();
}

u64 PacketLog::file_bytes() const {
  const std::lock_guard lock(mutex_);
  return file_bytes_;
}

void PacketLog::append(Bytes payload) {
  const u64 sum = checksum(payload);
  const auto size = static_cast<u32>(payload.size());
  PacketHeader header{};
  std::memcpy(header.data(), &sum, sizeof sum);
  std::memcpy(header.data() + sizeof sum, &size, sizeof size);

  const std::lock_guard lock(mutex_);
  if (newest_.size() + header.size() + size > memory_bytes_) write_newest();
  newest_.insert(newest_.end(), header.begin(), header.end());
  newest_.insert(newest_.end(), payload.begin(), payload.end());
}

void PacketLog::write_newest() {
  if (!file_) file_ = File::create_temporary(folder_);
  file_->write_at(file_bytes_, newest_);
  file_bytes_ += newest_.size();
  newest_.clear();
}

void PacketLog::flush() {
  const std::lock_guard lock(mutex_);
  write_newest();
}

void PacketLog::sync() {
  const std::lock_guard lock(mutex_);
  write_newest();
  if (file_) file_->sync();
}

std::vector<u8> PacketLog::read(u64& offset, u64 padding) const {
  const std::lock_guard lock(mutex_);
  const u64 limit = file_bytes_ + (offset < file_bytes_ ? 0 : newest_.size());
  std::optional<std::vector<u8>> payload = take_packet(offset, limit, padding, kUsualPayloadBytes,
                                                       std::bind_front(&PacketLog::copy, this));
  if (!payload) throw_damaged(file_ ? file_->name() : "an index in memory", offset);
  return std::move(*payload);
}

void PacketLog::discard(u64 begin, u64 end) const {
  const std::lock_guard lock(mutex_);
  if (file_ && begin < file_bytes_) file_->discard(begin, std::min(end, file_bytes_) - begin);
}

void PacketLog::copy(u64 offset, MutableBytes target) const {
  if (file_ && offset < file_bytes_) return file_->read_at(offset, target, target.size());
  std::copy_n(newest_.data() + (offset - file_bytes_), target.size(), target.data());
}

}  // namespace gpusort
