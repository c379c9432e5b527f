#pragma once

#include <memory>
#include <string>

#include "io/sink.hpp"
#include "run/store/packet_log.hpp"

namespace gpusort {

/// Buffers an output in a temporary file. It is for a header that is known only at the end, when
/// the target is a pipe or compressed and so cannot be patched.
class Spool final : public Sink {
 public:
  static constexpr u64 kMemoryBytes = kMiB;

  Spool(std::unique_ptr<Sink> target, const std::string& temp_dir, unsigned threads);

  void write(u64 offset, Lease piece) override { in_order_->write(offset, std::move(piece)); }
  void finish(u64 bytes) override { in_order_->finish(bytes); }

  /// After `finish`: writes everything to the target, with `header` replacing the first
  /// `header.size()` bytes.
  void release(Bytes header);

 private:
  PacketLog log_;
  MemoryMeter memory_;
  BufferRing ring_;
  std::unique_ptr<Sink> target_;
  ThreadPool pool_;
  std::unique_ptr<Sink> in_order_;
};

}  // namespace gpusort
