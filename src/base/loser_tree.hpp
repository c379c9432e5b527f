#pragma once

#include <utility>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// A tournament among `size` players, at least one. `Before(a, b)` says whether player a beats
/// player b. It must be a strict total order, with no ties.
template <class Before>
class LoserTree {
 public:
  LoserTree(u32 size, Before before) : before_(std::move(before)), losers_(size) {
    winner_ = play(1);
  }

  [[nodiscard]] u32 winner() const { return winner_; }

  /// Finds the new winner after the current winner's value has changed.
  void replay() {
    for (u32 node = (size() + winner_) / 2; node > 0; node /= 2) {
      if (before_(losers_[node], winner_)) std::swap(losers_[node], winner_);
    }
  }

 private:
  [[nodiscard]] u32 size() const { return static_cast<u32>(losers_.size()); }

  /// Nodes count from 1, and those from `size()` up are the players.
  u32 play(u32 node) {
    if (node >= size()) return node - size();
    u32 winner = play(2 * node);
    losers_[node] = play(2 * node + 1);
    if (before_(losers_[node], winner)) std::swap(losers_[node], winner);
    return winner;
  }

  Before before_;
  std::vector<u32> losers_;
  u32 winner_ = 0;
};

}  // namespace gpusort
