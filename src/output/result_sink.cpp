#include "output/result_sink.hpp"

#include <algorithm>

#include "output/gpu_encoding_sink.hpp"
#include "output/table_sink.hpp"

namespace gpusort {
namespace {

class SummingSink final : public Sink {
 public:
  SummingSink(std::unique_ptr<Sink> target, PiecewiseCrc& checksum)
      : target_(std::move(target)), checksum_(checksum) {}

  void reserve(u64 bytes) override { target_->reserve(bytes); }
  void flush() override { target_->flush(); }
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

bool is_header_known_last(const Source& source, Portion portion) {
  if (!source.output_states_records()) return false;
  const Schema& schema = source.schema();
  return portion == Portion::kWhole ? schema.groups.drops() || schema.yields_numbers()
                                    : portion == Portion::kPart;
}

}  // namespace

bool is_encoded(const Source& source, const std::string& path) {
  return source.writes_table() || source.output_utf16() || source.layout().output_compression(path);
}

const Chunking* gpu_chunking(const Source& source, const std::string& path) {
  const std::optional<Compressing> how = source.layout().output_compression(path);
  // Each file of a split output has an encoder of its own, and a GPU's is slow to set up.
  return how && !source.output_utf16() && !source.layout().extras().split.splits() ? how->chunking
                                                                                   : nullptr;
}

const char* output_compressor(const Source& source, const std::string& path, const Plan& plan) {
  if (!source.layout().output_compression(path)) return "none";
  return plan.budget.encoder_gpu_bytes > 0 ? "nvcomp" : "host";
}

u64 result_sink_bytes(const Source& source, const std::string& path, const Budget& budget) {
  const std::optional<Compressing> how = source.layout().output_compression(path);
  return (how ? plan_for(*how, budget).total_bytes : 0) +
         (source.output_states_records() ? Spool::kMemoryBytes : 0);
}

Wrapping wrapping_of(const Source& source, const std::string& path, const Budget& budget,
                     u64 records) {
  Wrapping wrapping{.front = source.output_header(records)};
  if (const std::optional<ByteOrder> order = source.output_utf16())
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
    : target_(target),
      path_(path),
      temp_dir_(temp_dir),
      source_(source),
      budget_(budget),
      io_(io),
      header_is_known_last_(is_header_known_last(source, target.portion)),
      verifier_(target.verifier) {
  if (options.verify() && verifier_ == nullptr) {
    own_verifier_ = std::make_unique<Verifier>(source.schema(), header().size());
    verifier_ = own_verifier_.get();
  }
  if (!encodes()) sink_ = make_storing_sink();
}

bool ResultSink::encodes() const {
  // Parquet and Arrow files cannot be joined, so their bare slices stay records.
  return is_encoded(source_, path_) &&
         !(source_.writes_table() && target_.portion == Portion::kBare);
}

void ResultSink::reserve(u64 bytes) {
  if (sink_) sink_->reserve(bytes);
}

void ResultSink::follow(const Plan& plan) {
  compressor_name_ = output_compressor(source_, path_, plan);
  if (encodes()) {
    std::unique_ptr<ResizingSink> encoder = make_encoder(plan);
    encoder_ = encoder.get();
    sink_ = std::move(encoder);
  }
  // Bytes that are sent or compressed cannot be patched.
  if (header_is_known_last_ && (target_.is_stream || encoder_ != nullptr)) {
    auto spool = std::make_unique<Spool>(std::move(sink_), temp_dir_, budget_.threads);
    spool_ = spool.get();
    sink_ = std::move(spool);
  }
  if (source_.output_ends_in_lf() && target_.portion == Portion::kWhole && !target_.is_summed)
    sink_ = make_last_byte_sink(std::move(sink_), '\n');
  if (own_verifier_) own_verifier_->start(plan, io_.clock());
  if (verifier_ != nullptr) sink_ = verifier_->watch(std::move(sink_), budget_.threads);
}

std::unique_ptr<Sink> ResultSink::make_storing_sink() {
  const HugePageBudget pages = plan_huge_pages(budget_);
  const struct stat status = target_.file.status();
  std::unique_ptr<Sink> sink;
  if (target_.is_small) {
    sink = make_direct_sink(target_.file, target_.origin, io_);
  } else if (!target_.is_stream) {
    sink = make_file_sink(target_.file, target_.origin, io_, pages);
  } else if (S_ISREG(status.st_mode) && source_.inputs().find_file(status) == nullptr) {
    sink = make_redirected_sink(target_.file, io_, pages);
  } else {
    sink = make_stream_sink(target_.file, io_.clock());
  }
  if (!target_.is_summed) return sink;
  return std::make_unique<SummingSink>(std::move(sink), checksum_);
}

std::unique_ptr<ResizingSink> ResultSink::make_encoder(const Plan& plan) {
  PiecewiseCrc* const checksum = target_.is_summed ? &checksum_ : nullptr;
  if (source_.writes_table())
    return std::make_unique<TableSink>(target_.file, source_, budget_.threads, io_.clock(),
                                       checksum, verifier_ != nullptr && !target_.is_stream);
  const EncodingRules rules{.leaves_open = target_.portion == Portion::kBare,
                            .verifies = verifier_ != nullptr};
  const std::optional<Compressing> how = source_.layout().output_compression(path_);
  if (how && plan.budget.encoder_gpu_bytes > 0)
    return std::make_unique<GpuEncodingSink>(make_storing_sink(), *how->codec, plan, rules,
                                             io_.clock());
  return std::make_unique<EncodingSink>(target_.file, io_.clock(), source_.output_utf16(),
                                        make_compressor(source_, path_, budget_), checksum, rules);
}

void ResultSink::report(Stats& stats) const {
  stats.output_compressor = compressor_name_;
  if (encoder_ != nullptr) stats.peak_gpu_bytes += encoder_->peak_gpu_bytes();
  if (own_verifier_) own_verifier_->report(stats);
}

std::vector<u8> ResultSink::header() const {
  if (target_.portion == Portion::kBare) return {};
  return source_.output_header(
      std::min(source_.preamble().stated_records().value_or(0), source_.schema().limit));
}

u64 ResultSink::conclude(u64 records, u64 bytes) {
  if (!target_.is_stream) target_.file.end_direct();
  if (spool_ != nullptr) {
    spool_->release(source_.output_header(records));
  } else if (header_is_known_last_) {
    const std::vector<u8> final_header = source_.output_header(records);
    target_.file.write_at(0, final_header);
    checksum_.replace_front(header(), final_header, target_.file.status().st_size);
  }
  return stored_bytes(bytes);
}

u64 ResultSink::stored_bytes(u64 bytes) const {
  return encoder_ != nullptr ? encoder_->stored_bytes() : bytes;
}

}  // namespace gpusort
