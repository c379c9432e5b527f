// The implementation of Tray, over an Executor.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "backend/checksums.hpp"
#include "backend/tray.hpp"
#include "base/stage_clock.hpp"

namespace gpusort {

/// Copies ranges of any alignment. The threads of each range take its target's words in turn.
template <class E>
void move_ranges(E& executor, std::span<const Move> list) {
  constexpr u64 kBytesPerThread = 64;
  if (list.empty()) return;
  const Arena::Scope scope(executor.workspace());
  u64 bytes = 0;
  for (const Move& move : list) bytes += move.size;
  const u64 threads = round_up(bytes / list.size() / kBytesPerThread + 1, 32);
  const Move* moves = stash(executor, list.data(), list.size());
  executor.for_each(list.size() * threads, [=] GPUSORT_HD(u64 i) {
    const auto [source, target, size] = moves[i / threads];
    const u64 thread = i % threads;
    const u64 head = min_of((8 - reinterpret_cast<std::uintptr_t>(target) % 8) % 8, size);
    const u64 tail = head + round_down(size - head, 8);
    if (thread < head) target[thread] = source[thread];
    if (tail + thread < size) target[tail + thread] = source[tail + thread];
    for (u64 at = head + 8 * thread; at < tail; at += 8 * threads)
      *reinterpret_cast<u64*>(target + at) = load_little_endian(source + at);
  });
  executor.finish();
}

template <Executor E>
class BasicTray final : public Tray {
 public:
  /// An eighth of `memory` is the executor's workspace. `coder` may be null.
  BasicTray(std::unique_ptr<Region> memory, const std::function<E(Arena&)>& make_executor,
            std::shared_ptr<ExtentCoder> coder, StageClock& clock)
      : memory_(std::move(memory)),
        executor_(make_executor(memory_)),
        coder_(std::move(coder)),
        clock_(clock),
        capacity_(memory_.capacity() / 8 * 7),
        data_(memory_.take<u8>(capacity_)) {
    [[maybe_unused]] const auto active = executor_.activate();
    secret_ = stash(executor_, checksum_secret().data(), checksum_secret().size());
  }

  [[nodiscard]] u8* data() const override { return data_; }
  [[nodiscard]] u64 capacity() const override { return capacity_; }
  [[nodiscard]] u64 max_extents() const override { return capacity_ / (4 * kKiB); }

  [[nodiscard]] bool has_codec(Packing codec) override {
    if (!coder_) return false;
    const std::lock_guard lock(coder_->mutex);
    return coder_->has_codec(codec);
  }

  void pack(std::span<Extent* const> extents, Packing codec) override {
    [[maybe_unused]] const auto active = executor_.activate();
    for (Extent* extent : extents) extent->place.size = extent->raw_size;
    if (codec != Packing::kRaw) compress(extents, codec);
    std::vector<ByteView> stored;
    for (const u8* next = data_; const Extent* extent : extents) {
      stored.push_back({next, static_cast<u32>(extent->place.size)});
      next += extent->place.size;
    }
    const std::vector<u64> sums = checksums(stored);
    for (u64 i = 0; i < extents.size(); ++i) extents[i]->checksum = sums[i];
  }

  [[nodiscard]] std::optional<Place> unpack(std::span<const Delivery> deliveries) override {
    [[maybe_unused]] const auto active = executor_.activate();
    std::vector<ByteView> stored;
    for (const Delivery& delivery : deliveries)
      stored.push_back({delivery.stored, static_cast<u32>(delivery.extent.place.size)});
    const std::vector<u64> sums = checksums(stored);

    std::vector<Move> moves;
    std::vector<Delivery> zstd;
    std::vector<Delivery> ans;
    for (u64 i = 0; i < deliveries.size(); ++i) {
      const auto& [extent, source, target] = deliveries[i];
      if (sums[i] != extent.checksum) return extent.place;
      if (extent.packing == Packing::kRaw) {
        moves.push_back({source, target, extent.raw_size});
      } else {
        (extent.packing == Packing::kAns ? ans : zstd).push_back(deliveries[i]);
      }
    }
    move(moves);
    const std::optional<Place> damaged = decompress(zstd);
    return damaged ? damaged : decompress(ans);
  }

  void move(std::span<const Move> moves) override {
    [[maybe_unused]] const auto active = executor_.activate();
    const auto busy = clock_.busy(Stage::kKernels);
    move_ranges(executor_, moves);
  }

 private:
  std::vector<u64> checksums(std::span<const ByteView> ranges) {
    const auto busy = clock_.busy(Stage::kChecksum);
    return checksum_ranges(executor_, secret_, ranges);
  }

  /// Stored bytes never overtake raw ones, so each call's result can go back into the tray.
  void compress(std::span<Extent* const> extents, Packing codec) {
    const std::lock_guard lock(coder_->mutex);
    const auto busy = clock_.busy(Stage::kCodec);
    const u64 longest = std::ranges::max(extents, {}, &Extent::raw_size)->raw_size;
    const u8* source = data_;
    for (u8* target = data_; !extents.empty();) {
      const ExtentCoder::Slots slots = coder_->arrange(codec, extents.size(), longest);
      std::vector<Move> moves;
      std::vector<u64> sizes;
      for (u64 i = 0; i < slots.count; source += sizes[i++]) {
        sizes.push_back(extents[i]->raw_size);
        moves.push_back({source, slots.raw + i * slots.stride, sizes[i]});
      }
      move_ranges(executor_, moves);
      coder_->compress(sizes);
      for (u64 i = 0; i < slots.count; target += moves[i++].size) {
        Extent& extent = *extents[i];
        const bool shrinks = sizes[i] < extent.raw_size;
        extent.packing = shrinks ? codec : Packing::kRaw;
        extent.place.size = std::min(sizes[i], extent.raw_size);
        moves[i] = {(shrinks ? slots.coded : slots.raw) + i * slots.stride, target,
                    extent.place.size};
      }
      move_ranges(executor_, moves);
      extents = extents.subspan(slots.count);
    }
  }

  /// All of `deliveries` have the same codec.
  std::optional<Place> decompress(std::span<const Delivery> deliveries) {
    if (deliveries.empty()) return std::nullopt;
    const std::lock_guard lock(coder_->mutex);
    const auto busy = clock_.busy(Stage::kCodec);
    u64 longest = 0;
    for (const Delivery& delivery : deliveries)
      longest = std::max(longest, delivery.extent.raw_size);
    while (!deliveries.empty()) {
      const ExtentCoder::Slots slots =
          coder_->arrange(deliveries.front().extent.packing, deliveries.size(), longest);
      std::vector<Move> in;
      std::vector<Move> out;
      std::vector<u64> sizes;
      std::vector<u64> raw_sizes;
      for (u64 i = 0; i < slots.count; ++i) {
        const auto& [extent, source, target] = deliveries[i];
        in.push_back({source, slots.coded + i * slots.stride, extent.place.size});
        out.push_back({slots.raw + i * slots.stride, target, extent.raw_size});
        sizes.push_back(extent.place.size);
        raw_sizes.push_back(extent.raw_size);
      }
      move_ranges(executor_, in);
      if (const std::optional<u64> damaged = coder_->decompress(sizes, raw_sizes))
        return deliveries[*damaged].extent.place;
      move_ranges(executor_, out);
      deliveries = deliveries.subspan(slots.count);
    }
    return std::nullopt;
  }

  Arena memory_;
  E executor_;
  const std::shared_ptr<ExtentCoder> coder_;
  StageClock& clock_;
  const u64 capacity_;
  u8* const data_;
  const u8* secret_ = nullptr;
};

}  // namespace gpusort
