#include "run/window.hpp"

#include <deque>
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

BlockWalk::BlockWalk(const PacketLog& log, std::span<const Run> runs, const MergeOrder& order)
    : blocks_(cursors_of(log, runs), order.descending),
      whole_groups_(order.whole_groups),
      last_(runs.size()) {}

u32 BlockWalk::advance() {
  const u32 run = blocks_.run();
  // Two blocks of one run start in different groups.
  settled_ = whole_groups_ ? std::max(settled_, last_[run]) : passed_;
  last_[run] = ++passed_;
  blocks_.advance();
  return run;
}

Volume measure_lone_records(const PacketLog& log, std::span<const Run> runs,
                            const MergeOrder& order) {
  Volume most;
  Volume held;
  std::deque<std::pair<u64, Volume>> unsettled;
  for (BlockWalk walk(log, runs, order); !walk.at_end(); most = most.max(held)) {
    if (const Volume& block = walk.next().volume; block.records == 1) {
      unsettled.emplace_back(walk.passed() + 1, block);
      held += block;
    }
    walk.advance();
    for (; !unsettled.empty() && unsettled.front().first <= walk.settled(); unsettled.pop_front())
      held = held - unsettled.front().second;
  }
  return most;
}

WindowCursor::WindowCursor(const PacketLog& log, std::span<const Run> runs, const MergeOrder& order)
    : walk_(log, runs, order),
      has_ended_(walk_.at_end()),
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
  Block block = walk_.next();
  const u32 run = walk_.advance();
  taken_[run].push_back(std::move(block));
  return run;
}

void WindowCursor::drop_settled(std::vector<Place>& finished) {
  for (u32 run = 0; run < taken_.size(); ++run) {
    if (taken_[run].empty() || taken_[run].front().volume.records > 1 ||
        walk_.last_of(run) > walk_.settled())
      continue;
    add_places(finished, taken_[run].front());
    taken_[run].clear();
    taken_at_[run].reset();
  }
}

void WindowCursor::skip(u64 blocks, const std::function<void(std::span<const Place>)>& finish) {
  while (walk_.passed() < blocks && !walk_.at_end()) {
    const u32 run = take_block();
    cut_run_ = run;
    has_ended_ = walk_.at_end();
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
  drop_settled(window.finished);
  for (const std::vector<Block>& blocks : taken_) {
    if (!blocks.empty()) window.volume += blocks.front().volume;
  }

  const std::optional<u32> begin_run = std::exchange(cut_run_, std::nullopt);
  for (u64 added = 0; !walk_.at_end() && added < max_blocks; ++added) {
    const Volume grown = window.volume + walk_.next().volume;
    if (!grown.fits_in(room)) break;
    window.volume = grown;
    cut_run_ = take_block();
  }
  has_ended_ = walk_.at_end();
  expect(cut_run_ || has_ended_, "a window has room for a new block");

  window.blocks_passed = walk_.passed();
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
