#pragma once

#include <utility>
#include <vector>

#include "run/index.hpp"

namespace gpusort {

/// Merges the entries of one cursor per run, ordered by key and then by run. A cursor has
/// `at_end()`, `advance()`, and an IndexKey as its `key()`.
///
/// It is a loser tree whose nodes also hold how many bytes the loser shares with the winner. Most
/// matches are decided by those counts alone, and the others start where the shared bytes end.
template <class Cursor>
class CursorTree {
 public:
  /// See KeyView for `descending`.
  CursorTree(std::vector<Cursor> cursors, bool descending)
      : cursors_(std::move(cursors)), descending_(descending), losers_(cursors_.size()) {
    if (!cursors_.empty()) winner_ = build(1).run;
  }

  [[nodiscard]] bool at_end() const { return cursors_.empty() || front().at_end(); }
  /// The run whose entry comes next, and its cursor.
  [[nodiscard]] u32 run() const { return winner_; }
  [[nodiscard]] const Cursor& front() const { return cursors_[winner_]; }

  void advance() {
    Cursor& cursor = cursors_[winner_];
    passed_ = cursor.key();
    cursor.advance();
    Player rising{winner_};
    if (!cursor.at_end())
      rising.shared = cursor.key().match(passed_, descending_, cursor.key().shared).shared;
    for (std::size_t node = (cursors_.size() + winner_) / 2; node > 0; node /= 2)
      play(rising, losers_[node]);
    winner_ = rising.run;
  }

  /// Gives the cursors back, each where it stands.
  [[nodiscard]] std::vector<Cursor> release() && { return std::move(cursors_); }

 private:
  struct Player {
    u32 run = 0;
    u32 shared = 0;  ///< The bytes that its key shares with the key that last beat it.
  };

  /// Plays all matches below `node`, and returns their winner.
  Player build(std::size_t node) {
    if (node >= cursors_.size()) return {static_cast<u32>(node - cursors_.size())};
    Player winner = build(2 * node);
    losers_[node] = build(2 * node + 1);
    play(winner, losers_[node]);
    return winner;
  }

  /// Swaps two players that the same key has beaten, unless `winner` comes first.
  void play(Player& winner, Player& loser) const {
    const Cursor& first = cursors_[winner.run];
    const Cursor& second = cursors_[loser.run];
    if (second.at_end()) return;
    if (first.at_end() || winner.shared < loser.shared) return std::swap(winner, loser);
    if (winner.shared > loser.shared) return;
    const IndexKey::Match match = first.key().match(second.key(), descending_, winner.shared);
    if (match.order != 0 ? match.order > 0 : winner.run > loser.run) std::swap(winner, loser);
    loser.shared = match.shared;
  }

  std::vector<Cursor> cursors_;
  bool descending_;
  std::vector<Player> losers_;  // Node 1 is the root. The runs are the leaves, after the last node.
  u32 winner_ = 0;
  IndexKey passed_;  // A member, so that its memory is reused.
};

}  // namespace gpusort
