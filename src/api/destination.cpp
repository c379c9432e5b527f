#include "api/destination.hpp"

#include <algorithm>

namespace gpusort {
namespace {

EncoderPlan plan_for(Compression format, int level, const Budget& budget) {
  return plan_encoder(budget, [&](u64 frame_bytes) {
    return Compressor::worker_bytes(format, level, frame_bytes);
  });
}

}  // namespace

Budget budget_beside_files(Budget budget, const Source& source, const std::string& path,
                           const Options& options) {
  const Compression format = source.layout().output_compression(path);
  if (format != Compression::kNone)
    budget.lend(plan_for(format, source.layout().compression_level(), budget).total_bytes);
  budget.lend(source.inputs().decoder_bytes());
  if (source.preamble().stated_records()) budget.lend(Spool::kMemoryBytes);
  if (options.verify()) budget.lend(Verifier::memory_bytes(source.schema(), budget.host_bytes));
  return budget;
}

std::string partial_output_name(const SortIdentity& identity) {
  return ".gpusort-partial-" + std::to_string(identity.token);
}

Destination::Destination(const std::string& path, const std::string& temp_dir, const Source& source,
                         const Options& options, const Budget& budget, Io& io, ResumeFolder* folder)
    : source_(source),
      folder_(folder),
      sync_(options.sync() || folder != nullptr),
      clock_(io.clock()),
      file_(path, temp_dir,
            folder != nullptr ? partial_output_name(folder->manifest().identity) : ""),
      sink_(make_sink(path, budget, io)) {
  if (header_is_known_last() &&
      (file_.is_stream() || source.layout().output_compression(path) != Compression::kNone)) {
    auto spool = std::make_unique<Spool>(std::move(sink_), temp_dir, budget.threads);
    spool_ = spool.get();
    sink_ = std::move(spool);
  }
  if (folder != nullptr && folder->manifest().merge.value_or(MergeMark{}).is_last) {
    if (file_.is_stream()) folder->refuse("its output was a file, and is now a pipe or a device");
    resumed_ = folder->manifest().merge;
  }
  if (folder != nullptr && !file_.is_stream()) {
    file_.file() = reopen_at(std::move(file_.file()), resumed_ ? resumed_->output_bytes : 0);
  }
  if (!options.verify()) return;
  verifier_ = std::make_unique<Verifier>(
      source.schema(), source.header_bytes() + (source.utf16() ? kUtf8Mark.size() : 0));
  if (resumed_) verifier_->resume(resumed_->tally, resumed_->records);
  sink_ = verifier_->watch(std::move(sink_));
}

std::unique_ptr<Sink> Destination::make_sink(const std::string& path, const Budget& budget,
                                             Io& io) {
  std::unique_ptr<Compressor> compressor;
  if (const Compression format = source_.layout().output_compression(path);
      format != Compression::kNone) {
    const int level = source_.layout().compression_level();
    Compressor::check_level(format, level);
    const EncoderPlan plan = plan_for(format, level, budget);
    compressor = std::make_unique<Compressor>(format, level, plan.frame_bytes, plan.workers);
  }
  if (compressor || source_.utf16() || folder_ != nullptr) {
    auto encoder = std::make_unique<EncodingSink>(file_.file(), clock_, source_.utf16(),
                                                  std::move(compressor));
    encoder_ = encoder.get();
    return encoder;
  }
  if (file_.is_stream()) return make_stream_sink(file_.file(), clock_);
  if (file_.file().in_memory() && io.choice() != IoChoice::kUring) {
    const HugePagePlan pages = plan_huge_pages(budget);
    return make_mapped_sink(file_.file(), clock_, {pages.threads, pages.step_bytes});
  }
  return make_direct_sink(file_.file(), io);
}

bool Destination::shares_space_with(const std::vector<std::string>& folders) {
  const dev_t device = file_.file().status().st_dev;
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    const std::optional<struct stat> status = status_of(folder);
    return status && status->st_dev == device;
  });
}

void Destination::reserve() {
  if (!source_.schema().keeps_all_records()) return;
  sink_->reserve(source_.header_bytes() + source_.record_bytes().value_or(0));
}

u64 Destination::sync() {
  const auto busy = clock_.busy(Stage::kWrite);
  file_.file().sync();
  return file_.file().status().st_size;
}

std::vector<u8> Destination::header() const {
  if (resumed_) return {};
  const Preamble& preamble = source_.preamble();
  std::vector<u8> bytes =
      preamble.header(std::min(preamble.stated_records().value_or(0), source_.schema().limit));
  if (source_.utf16()) bytes.insert(bytes.begin(), kUtf8Mark.begin(), kUtf8Mark.end());
  return bytes;
}

void Destination::commit(Stats& stats, u64 dropped_hash) {
  if (verifier_) verifier_->conclude(dropped_hash);
  if (header_is_known_last()) {
    const std::vector<u8> true_header = source_.preamble().header(stats.records_out);
    if (spool_ != nullptr) {
      spool_->release(true_header);
    } else {
      file_.file().end_direct();
      file_.file().write_at(0, true_header);
    }
  }
  if (encoder_ != nullptr)
    stats.bytes_out = encoder_->stored_bytes() + (resumed_ ? resumed_->output_bytes : 0);
  if (folder_ != nullptr && !file_.is_stream()) {
    std::ignore = sync();
    folder_->manifest().conclusion = {stamp_of(file_.file()), stats.records_out};
    folder_->manifest().records_in = stats.records_in;
    folder_->record(Manifest::Step::kConcluded);
  }
  // Nothing may fail once the output has changed, so the times are left out if memory has run out.
  Stats timed = stats;
  {
    const auto busy = clock_.busy(Stage::kWrite);
    file_.commit(sync_, [&] {
      if (folder_ != nullptr) folder_->record(Manifest::Step::kCopying);
    });
  }
  try {
    clock_.end_phase("output");
    clock_.report(timed);
    stats = std::move(timed);
  } catch (const std::bad_alloc&) {
    stats.seconds = 0;
  }
}

}  // namespace gpusort
