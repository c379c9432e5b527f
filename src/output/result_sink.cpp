#include "output/result_sink.hpp"

#include <algorithm>

namespace gpusort {
namespace {

class SummingSink final : public Sink {
 public:
  SummingSink(std::unique_ptr<Sink> target, PiecewiseCrc& checksum)
      : target_(std::move(target)), checksum_(checksum) {}

  void reserve(u64 bytes) override { target_->reserve(bytes); }
  void finish(u64 bytes) override { target_->finish(bytes); }

  void write(u64 offset, Lease piece) override {
    checksum_.add(offset, piece.data());
    target_->write(offset, std::move(piece));
  }

 private:
  const std::unique_ptr<Sink> target_;
  PiecewiseCrc& checksum_;
};

EncoderPlan plan_for(const Compressing& how, const Budget& budget) {
  return plan_encoder(
      budget, [&](u64 frame_bytes) { return how.codec->writer_bytes(how.level, frame_bytes); });
}

/// Null if the output is not compressed.
std::unique_ptr<Compressor> make_compressor(const Source& source, const std::string& path,
                                            const Budget& budget) {
  const std::optional<Compressing> how = source.layout().output_compression(path);
  if (!how) return nullptr;
  const EncoderPlan plan = plan_for(*how, budget);
  return std::make_unique<Compressor>(*how, plan.frame_bytes, plan.workers);
}

std::vector<u8> header_of(const Source& source, u64 records) {
  std::vector<u8> bytes = source.preamble().header(records);
  if (source.utf16()) bytes.insert(bytes.begin(), kUtf8Mark.begin(), kUtf8Mark.end());
  return bytes;
}

}  // namespace

u64 result_sink_bytes(const Source& source, const std::string& path, const Budget& budget) {
  const std::optional<Compressing> how = source.layout().output_compression(path);
  return (how ? plan_for(*how, budget).total_bytes : 0) +
         (source.preamble().stated_records() ? Spool::kMemoryBytes : 0);
}

std::unique_ptr<Sink> make_file_sink(File& file, const Budget& budget, Io& io) {
  if (!file.in_memory() || io.choice() == IoChoice::kUring) return make_direct_sink(file, io);
  const HugePagePlan pages = plan_huge_pages(budget);
  return make_mapped_sink(file, io.clock(), {pages.threads, pages.step_bytes});
}

Wrapping wrapping_of(const Source& source, const std::string& path, const Budget& budget,
                     u64 records) {
  Wrapping wrapping{.front = header_of(source, records)};
  if (const std::optional<ByteOrder> order = source.utf16())
    wrapping.front = Utf16Encoder(*order).encode(wrapping.front);
  if (const std::unique_ptr<Compressor> compressor = make_compressor(source, path, budget)) {
    if (!wrapping.front.empty() || records == 0)
      wrapping.front = compressor->compress(wrapping.front);
    const std::string_view marker = compressor->end_marker();
    wrapping.back.assign(marker.begin(), marker.end());
  }
  return wrapping;
}

ResultSink::ResultSink(const Target& target, const std::string& path, const std::string& temp_dir,
                       const Source& source, const Options& options, const Budget& budget, Io& io)
    : target_(target), source_(source) {
  const bool is_summed = target.portion != Portion::kWhole || target.takes_flushes;
  std::unique_ptr<Compressor> compressor = make_compressor(source, path, budget);
  const bool is_final = target.is_stream || compressor;  // Written bytes cannot be patched.
  if (compressor || source.utf16() || target.takes_flushes) {
    auto encoder =
        std::make_unique<EncodingSink>(target.file, io.clock(), source.utf16(),
                                       std::move(compressor), is_summed ? &checksum_ : nullptr,
                                       /*leaves_open=*/target.portion == Portion::kBare);
    encoder_ = encoder.get();
    sink_ = std::move(encoder);
  } else {
    sink_ = target.is_stream ? make_stream_sink(target.file, io.clock())
                             : make_file_sink(target.file, budget, io);
    if (is_summed) sink_ = std::make_unique<SummingSink>(std::move(sink_), checksum_);
  }
  if (header_is_known_last() && is_final) {
    auto spool = std::make_unique<Spool>(std::move(sink_), temp_dir, budget.threads);
    spool_ = spool.get();
    sink_ = std::move(spool);
  }
  if (!options.verify()) return;
  verifier_ = std::make_unique<Verifier>(source.schema(), header().size());
  sink_ = verifier_->watch(std::move(sink_));
}

bool ResultSink::header_is_known_last() const {
  if (!source_.preamble().stated_records()) return false;
  return target_.portion == Portion::kWhole ? source_.schema().duplicates != Duplicates::kKeep
                                            : target_.portion == Portion::kPart;
}

std::vector<u8> ResultSink::header() const {
  if (target_.portion == Portion::kBare) return {};
  return header_of(
      source_, std::min(source_.preamble().stated_records().value_or(0), source_.schema().limit));
}

u64 ResultSink::conclude(u64 records, u64 bytes) {
  if (spool_ != nullptr) {
    spool_->release(header_of(source_, records));
  } else if (header_is_known_last()) {
    const std::vector<u8> final_header = header_of(source_, records);
    target_.file.end_direct();
    target_.file.write_at(0, final_header);
    checksum_.replace_front(header(), final_header, target_.file.status().st_size);
  }
  return encoder_ != nullptr ? encoder_->stored_bytes() : bytes;
}

}  // namespace gpusort
