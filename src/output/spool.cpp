#include "output/spool.hpp"

#include <algorithm>

#include "pipeline/output_writer.hpp"

namespace gpusort {
namespace {

constexpr u64 kPieceBytes = 128 * kKiB;

}  // namespace

Spool::Spool(std::unique_ptr<Sink> target, const std::string& temp_dir, unsigned threads)
    : log_(temp_dir, kPieceBytes + PacketLog::kPacketOverhead),
      ring_(std::make_unique<HostRegion>(memory_, kMemoryBytes - 2 * kPieceBytes), kPieceBytes),
      target_(std::move(target)),
      pool_(threads),
      in_order_(make_ordered_sink([this](u64 /*offset*/, Lease piece) {
        while (piece.size() > 0) {
          const Bytes packet = piece.data().first(std::min(piece.size(), kPieceBytes));
          log_.append(packet);
          piece.consume(packet.size());
        }
      })) {}

void Spool::release(Bytes header) {
  OutputWriter writer(*target_, ring_, pool_, [](u64) {});
  writer.append(header);
  u64 skipped = header.size();
  for (u64 offset = 0; offset < log_.end();) {
    const std::vector<u8> packet = log_.read(offset);
    const u64 count = std::min<u64>(skipped, packet.size());
    writer.append(Bytes(packet).subspan(count));
    skipped -= count;
  }
  writer.finish();
}

}  // namespace gpusort
