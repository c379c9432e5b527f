#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include "io/sink.hpp"

namespace gpusort {
namespace {

/// O_DIRECT takes only whole pages. So the ends of a piece that starts or stops within a page are
/// collected, and written once their page is full.
class DirectSink final : public Sink {
 public:
  DirectSink(File& file, u64 origin, Io& io)
      : file_(file), origin_(origin), io_(io), reserved_(origin) {}

  // Reserving also sets the file's size, without which ext4 would take one write at a time.
  void reserve(u64 bytes) override {
    if (origin_ + bytes <= reserved_) return;
    if (bytes >= kMinDirectBytes && !std::exchange(has_tried_direct_, true)) {
      writes_.wait();
      // O_DIRECT prevents compression.
      if (!may_be_compressed(file_.descriptor())) file_.try_direct();
    }
    file_.allocate(reserved_, origin_ + bytes - reserved_);
    reserved_ = origin_ + bytes;
  }

  void write(u64 offset, Lease piece) override {
    writes_.check();
    const u64 begin = origin_ + offset;
    const Bytes data = piece.data();
    const u64 head = std::min<u64>(round_up(begin, kPageBytes) - begin, data.size());
    const u64 whole = round_down(data.size() - head, kPageBytes);
    add_to_page(begin, data.first(head));
    add_to_page(begin + head + whole, data.subspan(head + whole));
    if (whole == 0) return;
    const MutableBytes pages = piece.buffer().first(whole);
    if (head > 0) std::memmove(pages.data(), data.data() + head, whole);
    io_.write(file_, begin + head, pages, writes_.after([held = std::move(piece)] {}));
  }

  // The first and the last page may also hold another program's bytes, so they are not padded.
  void flush() override {
    writes_.wait();
    const bool was_direct = file_.alignment() > 1;
    file_.end_direct();
    for (const auto& [offset, page] : shared_) store(offset, page);
    if (was_direct) file_.try_direct();
  }

  void finish(u64 bytes) override {
    flush();
    if (origin_ + bytes < reserved_) file_.truncate(origin_ + bytes);
  }

 private:
  struct SharedPage {
    alignas(kPageBytes) std::array<u8, kPageBytes> bytes{};
    u64 filled = 0;
  };

  void add_to_page(u64 offset, Bytes part) {
    if (part.empty()) return;
    std::unique_lock lock(mutex_);
    const auto entry = shared_.try_emplace(round_down(offset, kPageBytes)).first;
    std::ranges::copy(part, entry->second.bytes.data() + offset % kPageBytes);
    entry->second.filled += part.size();
    if (entry->second.filled < kPageBytes) return;
    const auto full = shared_.extract(entry);
    lock.unlock();
    store(full.key(), full.mapped());
  }

  void store(u64 offset, const SharedPage& page) const {
    const auto busy = io_.clock().busy(Stage::kWrite);
    const u64 begin = std::max(offset, origin_);
    file_.write_at(begin, Bytes(page.bytes).subspan(begin - offset, page.filled));
  }

  File& file_;
  const u64 origin_;
  Io& io_;
  u64 reserved_;
  bool has_tried_direct_ = false;
  std::mutex mutex_;
  std::map<u64, SharedPage> shared_;  // By their offsets in the file.
  TaskGroup writes_;
};

}  // namespace

std::unique_ptr<Sink> make_direct_sink(File& file, u64 origin, Io& io) {
  return std::make_unique<DirectSink>(file, origin, io);
}

std::unique_ptr<Sink> make_file_sink(File& file, u64 origin, Io& io, const HugePageBudget& budget) {
  if (!file.in_memory() || io.choice() == IoChoice::kUring)
    return make_direct_sink(file, origin, io);
  return make_mapped_sink(file, origin, io.clock(), budget);
}

}  // namespace gpusort
