#include "cluster/receipts.hpp"

#include "run/store/checksum.hpp"
#include "run/store/numbers.hpp"

namespace gpusort {
namespace {

// Each `fields` overload lists the stored members of a type, in order, for both Writer and Reader.
void fields(auto& io, FileStamp& it) { io(it.size, it.modified, it.sample); }
void fields(auto& io, Volume& it) { io(it.bytes, it.records, it.key_bytes); }
void fields(auto& io, Share& it) { io(it.begin.input, it.begin.bytes, it.end.input, it.end.bytes); }

void fields(auto& io, SharedRun& it) {
  io(it.run.index_offset, it.run.blocks, it.run.total, it.run.largest_block, it.summary.offset,
     it.summary.entries);
}

void fields(auto& io, Stats& it) {
  io(it.backend, it.io, it.records_in, it.records_out, it.bytes_in, it.bytes_out, it.runs,
     it.merge_passes, it.spill_bytes_written, it.spill_bytes_read, it.peak_host_bytes,
     it.peak_gpu_bytes);
}

void fields(auto& io, SortReceipt& it) {
  io(it.identity, it.parts, it.random_seed, it.findings, it.inputs_in_place);
}

void fields(auto& io, PartReceipt& it) {
  io(it.attempt, it.counts, it.share, it.input_hash, it.dropped_hash, it.runs);
}

void fields(auto& io, SlicingReceipt& it) { io(it.slices); }

void fields(auto& io, SliceReceipt& it) {
  io(it.attempt, it.counts, it.runs_hash, it.begin, it.end, it.checksum, it.dropped_hash,
     it.tally.hash, it.tally.counted_lines, it.keys.first, it.keys.last);
  if (io.has_more()) io(it.modified);
}

void fields(auto& io, JoinReceipt& it) { io(it.wrapping.front, it.wrapping.back, it.result); }
void fields(auto& /*io*/, CopyReceipt& /*it*/) {}
void fields(auto& io, EndReceipt& it) { io(it.outputs, it.result); }

class Writer {
 public:
  void operator()(auto&... values) { (put(values), ...); }

  [[nodiscard]] static bool has_more() { return true; }

  std::vector<u8> packet;

 private:
  void put(u64& number) { put_numbers(packet, {number}); }
  void put(std::string& text) { put_text(packet, text); }
  void put(std::vector<u8>& bytes) { put_text(packet, as_text(bytes)); }
  void put(SortIdentity& identity) { put_text(packet, as_text(Manifest::encode(identity))); }
  void put(auto& value) { fields(*this, value); }

  template <class T>
  void put(std::vector<T>& values) {
    put_numbers(packet, {values.size()});
    for (T& value : values) put(value);
  }
};

class Reader {
 public:
  explicit Reader(Bytes packet) : in_(packet) {}

  void operator()(auto&... values) { (take(values), ...); }
  /// Whether the fields that a later release has added follow.
  [[nodiscard]] bool has_more() const { return in_.left() > 0; }

 private:
  void take(u64& number) { number = in_.take(); }
  void take(std::string& text) { text = in_.take_text(); }
  void take(SortIdentity& identity) {
    identity = Manifest::decode(in_.take_bytes(in_.take())).identity;
  }
  void take(auto& value) { fields(*this, value); }

  void take(std::vector<u8>& bytes) {
    const Bytes stored = in_.take_bytes(in_.take());
    bytes.assign(stored.begin(), stored.end());
  }

  template <class T>
  void take(std::vector<T>& values) {
    for (u64 count = in_.take(); count > 0; --count) take(values.emplace_back());
  }

  NumberReader in_;
};

}  // namespace

template <class Receipt>
std::vector<u8> encode_receipt(Receipt receipt) {
  Writer writer;
  writer(receipt);
  return std::move(writer.packet);
}

template <class Receipt>
Receipt decode_receipt(Bytes packet) {
  Receipt receipt;
  Reader{packet}(receipt);
  return receipt;
}

#define GPUSORT_RECEIPT(Receipt)                    \
  template std::vector<u8> encode_receipt(Receipt); \
  template Receipt decode_receipt<Receipt>(Bytes)

GPUSORT_RECEIPT(SortReceipt);
GPUSORT_RECEIPT(PartReceipt);
GPUSORT_RECEIPT(SlicingReceipt);
GPUSORT_RECEIPT(SliceReceipt);
GPUSORT_RECEIPT(JoinReceipt);
GPUSORT_RECEIPT(CopyReceipt);
GPUSORT_RECEIPT(EndReceipt);

u64 hash_of_runs(std::span<const PartReceipt> parts) {
  std::vector<u8> attempts;
  for (const PartReceipt& part : parts) put_numbers(attempts, {part.attempt});
  return checksum(attempts);
}

}  // namespace gpusort
