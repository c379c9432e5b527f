// The input is read twice: as the packets of a run's index, which get the right checksums, and as
// the raw bytes of a log's file.
#include <sys/mman.h>

#include "fuzz.hpp"
#include "plan/tuning.hpp"
#include "run/index.hpp"

namespace gpusort::fuzz {
namespace {

void test_block(const Block& block) {
  u64 bytes = 0;
  for (const Extent& extent : block.extents) {
    require(std::max(extent.place.size, extent.raw_size) <= tuning::kMaxExtentBytes,
            "an extent fits in a buffer");
    bytes += extent.raw_size;
  }
  require(bytes == block.volume.bytes, "a block is as large as its extents");
}

void test_index(const std::vector<std::vector<u8>>& packets) {
  PacketLog log("", kUnlimited);
  for (const std::vector<u8>& packet : packets) log.append(packet);
  u64 offset = 0;
  for (const std::vector<u8>& packet : packets) {
    require(log.read(offset) == packet, "a log returns what it was given");
  }

  accepts([&] {
    IndexCursor cursor(log, {.blocks = packets.size()});
    for (IndexCursor previous = cursor; !cursor.at_end(); cursor.advance()) {
      test_block(cursor.block());
      require(cursor.key().match(previous.key(), false).order ==
                  -previous.key().match(cursor.key(), false).order,
              "two keys have one order");
      require(cursor.key().match(cursor.key(), true).order == 0, "a key equals itself");
      previous = cursor;
    }
  });
}

void test_raw_log(Bytes bytes) {
  File file(::memfd_create("log", 0), "log");
  file.write_at(0, bytes);
  const PacketLog log(std::move(file), 0);
  accepts([&] {
    for (u64 offset = 0; offset < log.end();) {
      const u64 start = offset + PacketLog::kPacketOverhead;
      const std::vector<u8> packet = log.read(offset);
      require(
          offset <= bytes.size() && std::ranges::equal(packet, bytes.first(offset).subspan(start)),
          "a packet is the bytes of the file");
    }
  });
}

}  // namespace

void test(std::string_view input) {
  test_index(packets_of(input));
  test_raw_log(as_bytes(input));
}

}  // namespace gpusort::fuzz
