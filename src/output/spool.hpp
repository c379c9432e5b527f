#pragma once

#include <memory>
#include <string>

#include "io/sink.hpp"
#include "run/packet_log.hpp"

namespace gpusort {

/// Holds an output back in a temporary file, because its header is known last and it goes where it
/// cannot be changed.
class Spool final : public Sink {
 public:
  static constexpr u64 kMemoryBytes = kMiB;

  Spool(std::unique_ptr<Sink> target, const std::string& temp_dir, unsigned threads);

  void write(u64 offset, Lease piece) override { in_order_->write(offset, std::move(piece)); }
  void finish(u64 bytes) override { in_order_->finish(bytes); }

  /// Once it has finished: sends all on, with `header` in the place of as many first bytes.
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
