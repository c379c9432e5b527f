#include "stxxl_peer.hpp"

#include <stxxl/sorter>

namespace gpusort::bench {
namespace {

struct Record {
  std::array<std::byte, kRecordBytes> bytes;
};

struct KeyOrder {
  bool operator()(const Record& a, const Record& b) const {
    return std::memcmp(a.bytes.data(), b.bytes.data(), kKeyBytes) < 0;
  }
  static Record min_value() { return {}; }
  static Record max_value() {
    Record record{};
    record.bytes.fill(std::byte{0xFF});
    return record;
  }
};

/// Whole pages that hold whole records.
constexpr unsigned kBlockBytes = 5 * 4096 * kRecordBytes;

}  // namespace

Tally sort_with_stxxl(std::span<const std::byte> records, std::uint64_t memory,
                      const std::string& folder, Tally tally) {
  [[maybe_unused]] static const auto& disks = stxxl::config::get_instance()->add_disk(
      stxxl::disk_config(folder + "/gpusort-embed.stxxl", 0, "syscall unlink autogrow"));
  stxxl::sorter<Record, KeyOrder, kBlockBytes> sorter(KeyOrder{}, memory);
  for (std::size_t at = 0; at < records.size(); at += kRecordBytes)
    sorter.push(reinterpret_cast<const Record&>(records[at]));
  sorter.sort();
  for (; !sorter.empty(); ++sorter) tally.add(sorter->bytes.data());
  return tally;
}

}  // namespace gpusort::bench
