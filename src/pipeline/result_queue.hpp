#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "pipeline/pipeline.hpp"

namespace gpusort {

/// Merges and gathers the result of a finished pipeline ahead of a reader, as far as the outgoing
/// ring allows. One reader at a time.
class ResultQueue {
 public:
  /// Whole records. If `records` is 0, the piece is a fragment of a record that is longer than a
  /// buffer and continues in the next item.
  struct Item {
    Lease piece;
    u64 records = 0;
  };

  /// Nothing else may use `pipeline` until the queue has ended or is destroyed.
  ResultQueue(Session& session, Pipeline& pipeline);
  ~ResultQueue();

  /// Waits for the next item, and returns nothing after the last.
  [[nodiscard]] std::optional<Item> next();

 private:
  void produce();
  void gather(Batch& batch);
  void deliver(u64 number, Item item);
  [[nodiscard]] bool is_abandoned();

  Session& session_;
  Pipeline& pipeline_;
  u64 started_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<u64, Item> ready_;  // By sequence number.
  u64 taken_ = 0;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
  std::exception_ptr failure_;

  ThreadPool thread_{1};
};

}  // namespace gpusort
