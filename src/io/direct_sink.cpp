#include <algorithm>

#include "io/sink.hpp"

namespace gpusort {
namespace {

class DirectSink final : public Sink {
 public:
  DirectSink(File& file, Io& io) : file_(file), io_(io) {}

  // Reserving also sets the file's size, without which ext4 would take one write at a time.
  void reserve(u64 bytes) override {
    if (bytes <= reserved_) return;
    if (reserved_ < kMinDirectBytes && bytes >= kMinDirectBytes) {
      writes_.wait();
      // O_DIRECT prevents compression.
      if (!may_be_compressed(file_.descriptor())) file_.try_direct();
    }
    const u64 end = round_up(bytes, file_.alignment());
    file_.allocate(reserved_, end - reserved_);
    reserved_ = end;
  }

  void write(u64 offset, Lease piece) override {
    writes_.check();
    const MutableBytes padded = piece.buffer().first(round_up(piece.size(), file_.alignment()));
    std::ranges::fill(padded.subspan(piece.size()), 0);
    io_.write(file_, offset, padded, writes_.after([held = std::move(piece)] {}));
  }

  void finish(u64 bytes) override {
    writes_.wait();
    file_.truncate(bytes);
  }

 private:
  File& file_;
  Io& io_;
  u64 reserved_ = 0;
  TaskGroup writes_;
};

}  // namespace

std::unique_ptr<Sink> make_direct_sink(File& file, Io& io) {
  return std::make_unique<DirectSink>(file, io);
}

}  // namespace gpusort
