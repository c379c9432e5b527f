#include <map>

#include "io/sink.hpp"

namespace gpusort {
namespace {

class OrderedSink final : public Sink {
 public:
  explicit OrderedSink(std::function<void(u64, Lease)> consume) : consume_(std::move(consume)) {}

  void write(u64 offset, Lease piece) override {
    const std::lock_guard lock(mutex_);
    early_.emplace(offset, std::move(piece));
    for (auto next = early_.extract(end_); next; next = early_.extract(end_)) {
      const u64 begin = std::exchange(end_, end_ + next.mapped().size());
      tasks_.run(thread_, [this, begin, ready = std::move(next.mapped())]() mutable {
        consume_(begin, std::move(ready));
      });
    }
    tasks_.check();
  }

  void flush() override { tasks_.wait(); }
  void finish(u64 /*bytes*/) override { tasks_.wait(); }

 private:
  std::function<void(u64, Lease)> consume_;
  std::mutex mutex_;
  std::map<u64, Lease> early_;  // Pieces that came before their turn.
  u64 end_ = 0;
  ThreadPool thread_{1};
  TaskGroup tasks_;
};

class WatchedSink final : public Sink {
 public:
  WatchedSink(std::unique_ptr<Sink> target, std::function<void(u64, Bytes)> see, unsigned threads)
      : target_(std::move(target)),
        writers_(threads),
        in_order_([this, see = std::move(see)](u64 offset, Lease piece) {
          see(offset, piece.data());
          writes_.run(writers_, [this, offset, seen = std::move(piece)]() mutable {
            target_->write(offset, std::move(seen));
          });
          writes_.check();
        }) {}

  void reserve(u64 bytes) override {
    if (bytes <= promised_) return;
    promised_ = bytes;
    drain();
    target_->reserve(bytes);
  }

  void write(u64 offset, Lease piece) override { in_order_.write(offset, std::move(piece)); }

  void flush() override {
    drain();
    target_->flush();
  }

  void finish(u64 bytes) override {
    drain();
    target_->finish(bytes);
  }

 private:
  void drain() {
    in_order_.flush();
    writes_.wait();
  }

  const std::unique_ptr<Sink> target_;
  u64 promised_ = 0;
  ThreadPool writers_;
  TaskGroup writes_;
  OrderedSink in_order_;
};

}  // namespace

std::unique_ptr<Sink> make_ordered_sink(std::function<void(u64, Lease)> consume) {
  return std::make_unique<OrderedSink>(std::move(consume));
}

std::unique_ptr<Sink> make_watched_sink(std::unique_ptr<Sink> target,
                                        std::function<void(u64, Bytes)> see, unsigned threads) {
  return std::make_unique<WatchedSink>(std::move(target), std::move(see), threads);
}

std::unique_ptr<Sink> make_stream_sink(const File& file, StageClock& clock) {
  return make_ordered_sink([&file, &clock](u64 /*offset*/, Lease piece) {
    const auto busy = clock.busy(Stage::kWrite);
    file.write(piece.data());
  });
}

}  // namespace gpusort
