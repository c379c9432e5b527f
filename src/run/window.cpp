#include "run/window.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/errors.hpp"

namespace gpusort {
namespace {

void add_places(std::vector<Place>& places, const Block& block) {
  for (const Extent& extent : block.extents) {
    Place place = extent.place;
    place.size += extent.padding;
    if (places.empty() || !places.back().try_extend(place)) places.push_back(place);
  }
}

}  // namespace

WindowCursor::WindowCursor(const FrameLog& log, std::span<const Run> runs, bool descending)
    : descending_(descending), taken_(runs.size()), taken_at_(runs.size()) {
  cursors_.reserve(runs.size());
  for (const Run& run : runs) {
    if (run.blocks > 0) heap_.push_back(static_cast<u32>(cursors_.size()));
    cursors_.emplace_back(log, run);
  }
  std::ranges::make_heap(heap_, std::bind_front(&WindowCursor::starts_later, this));
}

bool WindowCursor::starts_later(u32 a, u32 b) const {
  const int order = cursors_[a].compare(cursors_[b], descending_);
  return order != 0 ? order > 0 : a > b;
}

u32 WindowCursor::take_block() {
  const auto order = std::bind_front(&WindowCursor::starts_later, this);
  std::ranges::pop_heap(heap_, order);
  const u32 run = heap_.back();
  taken_[run].push_back(cursors_[run].block());
  ++blocks_passed_;
  cursors_[run].advance();
  if (cursors_[run].at_end()) {
    heap_.pop_back();
  } else {
    std::ranges::push_heap(heap_, order);
  }
  return run;
}

void WindowCursor::skip(u64 blocks, const std::function<void(std::span<const Place>)>& finish) {
  while (blocks_passed_ < blocks && !heap_.empty()) {
    const u32 run = take_block();
    cut_run_ = run;
    if (taken_[run].size() == 1) continue;
    std::vector<Place> places;
    add_places(places, taken_[run].front());
    taken_[run].erase(taken_[run].begin());
    finish(places);
  }
}

std::optional<Window> WindowCursor::next(const Volume& room, u64 max_blocks) {
  if (heap_.empty()) return std::nullopt;
  Window window;
  for (const std::vector<Block>& blocks : taken_) {
    if (!blocks.empty()) window.volume += blocks.front().volume;
  }

  const std::optional<u32> begin_run = std::exchange(cut_run_, std::nullopt);
  for (u64 added = 0; !heap_.empty() && added < max_blocks; ++added) {
    const Volume grown = window.volume + cursors_[heap_.front()].block().volume;
    if (!grown.fits_in(room)) break;
    window.volume = grown;
    cut_run_ = take_block();
  }
  expect(cut_run_.has_value(), "a window has room for a new block");

  window.blocks_passed = blocks_passed_;
  const bool is_last = heap_.empty();
  u32 number = 0;
  u64 offset = 0;
  for (u32 run = 0; run < taken_.size(); ++run) {
    window.cuts.run_starts.push_back(number);
    if (run == begin_run) window.cuts.begin = number;
    if (const std::optional<u64> earlier = taken_at_[run])
      window.shared.push_back({window.blocks.size(), *earlier});
    std::vector<Block> blocks = std::exchange(taken_[run], {});
    for (Block& block : blocks) {
      if (is_last || &block != &blocks.back()) {
        add_places(window.finished, block);
      } else {
        taken_[run].push_back(block);
        taken_at_[run] = offset;
        if (run == cut_run_) window.cuts.end = number;
      }
      number += static_cast<u32>(block.volume.records);
      offset += block.volume.bytes;
      window.blocks.push_back(std::move(block));
    }
  }
  window.cuts.run_starts.push_back(number);
  return window;
}

}  // namespace gpusort
