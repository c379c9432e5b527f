#pragma once

#include <algorithm>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// Merges the entries of one cursor per run, ordered by key and then by run. A cursor has
/// `at_end()`, `advance()`, and an IndexKey as its `key()`.
template <class Cursor>
class CursorHeap {
 public:
  /// See KeyView for `descending`.
  CursorHeap(std::vector<Cursor> cursors, bool descending)
      : cursors_(std::move(cursors)), descending_(descending) {
    for (u32 run = 0; run < cursors_.size(); ++run) {
      if (!cursors_[run].at_end()) heap_.push_back(run);
    }
    std::ranges::make_heap(heap_, order());
  }

  [[nodiscard]] bool at_end() const { return heap_.empty(); }
  /// The run whose entry comes next, and its cursor.
  [[nodiscard]] u32 run() const { return heap_.front(); }
  [[nodiscard]] const Cursor& front() const { return cursors_[run()]; }

  void advance() {
    std::ranges::pop_heap(heap_, order());
    Cursor& cursor = cursors_[heap_.back()];
    cursor.advance();
    if (cursor.at_end()) return heap_.pop_back();
    std::ranges::push_heap(heap_, order());
  }

  /// Gives the cursors back, each where it stands.
  [[nodiscard]] std::vector<Cursor> release() && { return std::move(cursors_); }

 private:
  [[nodiscard]] auto order() const {
    return [this](u32 a, u32 b) {
      const int sign = cursors_[a].key().compare(cursors_[b].key(), descending_);
      return sign != 0 ? sign > 0 : a > b;
    };
  }

  std::vector<Cursor> cursors_;
  bool descending_;
  std::vector<u32> heap_;
};

}  // namespace gpusort
