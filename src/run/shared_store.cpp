#include "run/shared_store.hpp"

#include <fcntl.h>

#include "base/machine.hpp"
#include "io/page_cache.hpp"

namespace gpusort {
namespace {

constexpr u64 kMaxKeptFiles = 4096;

}  // namespace

SharedStore::SharedStore(u64 cache_bytes)
    : max_kept_(spare_descriptors(2 * kMaxKeptFiles) / 2), packets_(cache_bytes) {}

void SharedStore::add(std::string data_path, std::string index_path,
                      std::span<const SharedRun> runs) {
  const u32 file = Place::kFirstShared + static_cast<u32>(tasks_.size());
  const TaskFiles& files =
      tasks_.emplace_back(*this, file, std::move(data_path), std::move(index_path));
  for (const SharedRun& shared : runs) runs_.push_back({shared.run, shared.summary, &files, file});
}

std::shared_ptr<const File> SharedStore::open(Slot& slot) {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<const File> file = slot.file.lock()) return file;
  const auto file = std::make_shared<File>(File::open(slot.path, O_RDONLY));
  if (slot.bytes == 0) slot.bytes = file->status().st_size;
  if (slot.holds_extents && reads_are_large_ && !is_mostly_cached(*file)) file->try_direct();
  slot.file = file;
  kept_.push_back(file);
  if (kept_.size() > max_kept_) kept_.pop_front();
  return file;
}

std::vector<u8> SharedStore::TaskFiles::read(u64& offset) const {
  std::vector<u8> payload = store.packets_.get({file, offset}, [&] {
    const std::shared_ptr<const File> opened = store.open(index);
    u64 at = offset;
    return read_packet(*opened, index.bytes, at);
  });
  offset += PacketLog::kPacketOverhead + payload.size();
  return payload;
}

}  // namespace gpusort
