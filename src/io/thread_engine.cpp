#include "io/engine.hpp"

namespace gpusort {
namespace {

class ThreadEngine final : public IoEngine {
 public:
  explicit ThreadEngine(unsigned threads) : pool_(threads) {}

  void submit(const Transfer& transfer, Completion done) override {
    pool_.post([transfer, done = std::move(done)] { done(carry_out(transfer)); });
  }

 private:
  static std::exception_ptr carry_out(const Transfer& transfer) {
    try {
      if (transfer.direction == Transfer::Direction::kRead) {
        transfer.file->read_at(transfer.offset, transfer.buffer, transfer.required);
      } else {
        transfer.file->write_at(transfer.offset, transfer.buffer);
      }
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<IoEngine> make_thread_engine(unsigned threads) {
  return std::make_unique<ThreadEngine>(threads);
}

}  // namespace gpusort
