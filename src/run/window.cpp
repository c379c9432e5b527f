#include "run/window.hpp"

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

std::vector<IndexCursor> cursors_of(const PacketLog& log, std::span<const Run> runs) {
  std::vector<IndexCursor> cursors;
  cursors.reserve(runs.size());
  for (const Run& run : runs) cursors.emplace_back(log, run);
  return cursors;
}

}  // namespace

WindowCursor::WindowCursor(const PacketLog& log, std::span<const Run> runs, bool descending)
    : heap_(cursors_of(log, runs), descending),
      has_ended_(heap_.at_end()),
      taken_(runs.size()),
      taken_at_(runs.size()) {
  for (u32 run = 0; run < runs.size(); ++run) {
    const std::optional<Excerpt>& excerpt = runs[run].excerpt;
    if (!excerpt) continue;
    if (excerpt->is_guide) guides_.push_back(run);
    if (excerpt->ends_slice) ends_with_cut_ = true;
    while (excerpt->begins_slice && cut_run_ != run) cut_run_ = take_block();
  }
}

u32 WindowCursor::take_block() {
  const u32 run = heap_.run();
  taken_[run].push_back(heap_.front().block());
  ++blocks_passed_;
  heap_.advance();
  return run;
}

void WindowCursor::skip(u64 blocks, const std::function<void(std::span<const Place>)>& finish) {
  while (blocks_passed_ < blocks && !heap_.at_end()) {
    const u32 run = take_block();
    cut_run_ = run;
    has_ended_ = heap_.at_end();
    if (taken_[run].size() == 1) continue;
    std::vector<Place> places;
    add_places(places, taken_[run].front());
    taken_[run].erase(taken_[run].begin());
    finish(places);
  }
}

std::optional<Window> WindowCursor::next(const Volume& room, u64 max_blocks) {
  if (has_ended_) return std::nullopt;
  Window window{.cuts = {.guides = guides_}};
  for (const std::vector<Block>& blocks : taken_) {
    if (!blocks.empty()) window.volume += blocks.front().volume;
  }

  const std::optional<u32> begin_run = std::exchange(cut_run_, std::nullopt);
  for (u64 added = 0; !heap_.at_end() && added < max_blocks; ++added) {
    const Volume grown = window.volume + heap_.front().block().volume;
    if (!grown.fits_in(room)) break;
    window.volume = grown;
    cut_run_ = take_block();
  }
  has_ended_ = heap_.at_end();
  expect(cut_run_ || has_ended_, "a window has room for a new block");

  window.blocks_passed = blocks_passed_;
  const bool is_last = has_ended_ && !ends_with_cut_;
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
