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

}  // namespace

std::unique_ptr<Sink> make_ordered_sink(std::function<void(u64, Lease)> consume) {
  return std::make_unique<OrderedSink>(std::move(consume));
}

std::unique_ptr<Sink> make_stream_sink(const File& file, StageClock& clock) {
  return make_ordered_sink([&file, &clock](u64 /*offset*/, Lease piece) {
    const auto busy = clock.busy(Stage::kWrite);
    file.write(piece.data());
  });
}

}  // namespace gpusort
