#include <algorithm>

#include "base/machine.hpp"
#include "base/mention.hpp"
#include "gpusort/files.hpp"
#include "input/source_reader.hpp"
#include "job/budget.hpp"
#include "job/job.hpp"
#include "job/loops.hpp"
#include "output/destination.hpp"
#include "pipeline/merged_output.hpp"
#include "pipeline/output_writer.hpp"
#include "pipeline/stream_merger.hpp"
#include "plan/stream_plan.hpp"
#include "run/packet_log.hpp"

namespace gpusort {
namespace {

/// An input, or the merge of some that was spilled as the packets [begin, end).
struct MergeInput {
  std::optional<std::size_t> input;
  u64 begin = 0;
  u64 end = 0;
};

class InputStream final : public PieceStream {
 public:
  InputStream(std::unique_ptr<RecordReader> reader, BufferRing& ring,
              std::function<void(u64)> count)
      : reader_(std::move(reader)), ring_(ring), count_(std::move(count)) {}

  Bytes next() override {
    piece_ = {};
    piece_ = reader_->next(ring_).value_or(Lease());
    count_(piece_.size());
    return piece_.data();
  }
  [[nodiscard]] Origin origin() const override { return reader_->origin(); }

 private:
  std::unique_ptr<RecordReader> reader_;
  BufferRing& ring_;
  std::function<void(u64)> count_;
  Lease piece_;
};

class SpilledStream final : public PieceStream {
 public:
  SpilledStream(const PacketLog& log, const MergeInput& member) : log_(log), rest_(member) {}

  Bytes next() override {
    if (rest_.begin == rest_.end) return {};
    packet_ = log_.read(rest_.begin, kReadSlack);
    return Bytes(packet_).first(packet_.size() - kReadSlack);
  }
  [[nodiscard]] Origin origin() const override { return {"a temporary file"}; }

 private:
  const PacketLog& log_;
  MergeInput rest_;
  std::vector<u8> packet_;
};

Job merge_job(const Options& options, const Source& source, const Budget& budget,
              const std::string& output) {
  return writing_job(options, source, budget, temp_folders(options, output_folder(output)), output);
}

/// A merge of files has no batches, so it uses a StreamPlan instead of a Plan.
StreamPlan plan_for(const Job& job, const Source& source) {
  // Descriptors reserved for the output, the spill file, io_uring and publishing the output.
  constexpr u64 kOtherDescriptors = 6;
  const Inputs& inputs = source.inputs();
  const u64 spare = spare_descriptors(inputs.size() + kOtherDescriptors);
  const u64 descriptors = spare - std::min(spare, kOtherDescriptors) + inputs.open_count();
  return plan_streams(working_budget(job).host_bytes - job.held_bytes, inputs.size(),
                      std::min(descriptors, inputs.max_at_once()), source.record_bytes());
}

/// One call of `merge_files`.
class FileMerge {
 public:
  FileMerge(const std::vector<std::string>& inputs, const std::string& output, const Layout& layout,
            const Options& options)
      : options_(options),
        budget_(host_budget(options)),
        source_(inputs, output, layout, options, budget_, Opening::kAtOnce),
        job_(merge_job(options, source_, budget_, output)),
        plan_(plan_for(job_, source_)),
        incoming_(std::make_unique<HostRegion>(memory_, plan_.read_ring_bytes()), plan_.read_bytes),
        outgoing_(std::make_unique<HostRegion>(memory_, plan_.write_ring_bytes()),
                  plan_.write_bytes),
        io_(options.io(), budget_.threads, clock_),
        spill_(job_.temp_dirs.front(), plan_.write_bytes),
        destination_(output, job_.temp_dirs.front(), source_, options, budget_, io_, journal_),
        pool_(source_.layout().output_compression(output) ? budget_.threads : 1),
        progress_{Progress::Phase::kMerging, 0, source_.record_bytes()} {
    members_.reserve(source_.inputs().size());
    for (std::size_t i = 0; i < source_.inputs().size(); ++i) members_.push_back({.input = i});
  }

  Stats run() {
    clock_.end_phase("start");
    for (stats_.merge_passes = 1; members_.size() > plan_.fan_in; ++stats_.merge_passes)
      merge_pass();
    if (stats_.merge_passes > 1) clock_.end_phase("merge");
    write_output();
    return std::move(stats_);
  }

 private:
  /// Merges neighbours, and stops as soon as all members could merge at once.
  void merge_pass() {
    std::vector<MergeInput> merged;
    std::span<const MergeInput> rest = members_;
    while (rest.size() > 1 && merged.size() + rest.size() > plan_.fan_in) {
      const u64 excess = merged.size() + rest.size() - plan_.fan_in;
      const u64 count = std::min<u64>({plan_.fan_in, rest.size(), excess + 1});
      merged.push_back(spill(rest.first(count)));
      rest = rest.subspan(count);
    }
    merged.insert(merged.end(), rest.begin(), rest.end());
    members_ = std::move(merged);
  }

  /// Keeps every record: only the last pass knows which are neighbours in the output.
  MergeInput spill(std::span<const MergeInput> members) {
    const u64 begin = spill_.end();
    PieceBuilder packets(plan_.read_bytes, [&](Bytes packet) { spill_.append(packet); });
    const u32 trailer = source_.schema().format.trailer_size();
    for (StreamMerger merger(source_.schema(), open(members), plan_.record_bytes); !merger.at_end();
         merger.advance()) {
      packets.append({merger.record().data, merger.record().size + trailer});
    }
    packets.flush();
    for (const MergeInput& member : members) spill_.discard(member.begin, member.end);
    ++stats_.runs;
    return {.begin = begin, .end = spill_.end()};
  }

  void write_output() {
    destination_.reserve();
    StreamMerger merger(source_.schema(), open(members_), plan_.record_bytes);
    MergeTotals totals;
    const auto append_all = [&](OutputWriter& writer) {
      PieceBuilder pieces(plan_.write_bytes, [&](Bytes piece) { writer.append(piece); });
      totals = drain(merger, source_.schema(), pieces, options_.verify());
      pieces.flush();
      return false;
    };
    stats_.bytes_out = write_all({destination_.sink(), outgoing_, pool_, destination_.header()},
                                 options_.progress_callback(), append_all);

    stats_.records_in = totals.records_in;
    stats_.records_out = totals.records_out;
    stats_.io = io_.name();
    stats_.bytes_in = source_.inputs().stored_consumed(0, source_.inputs().size());
    stats_.spill_bytes_written = stats_.spill_bytes_read = spill_.file_bytes();
    stats_.peak_host_bytes = source_.held_bytes() + memory_.peak();
    if (Verifier* verifier = destination_.verifier()) {
      verifier->see_input(totals.records_in, totals.input_hash);
    }
    destination_.commit(stats_, totals.dropped_hash);
  }

  std::vector<std::unique_ptr<PieceStream>> open(std::span<const MergeInput> members) {
    const ReadLimits limits{
        .ahead = StreamPlan::kReadsAhead, .fills_pieces = false, .bytes = budget_.run_size};
    std::vector<std::unique_ptr<PieceStream>> streams;
    for (const MergeInput& member : members) {
      if (!member.input) {
        streams.push_back(std::make_unique<SpilledStream>(spill_, member));
        continue;
      }
      streams.push_back(std::make_unique<InputStream>(
          std::make_unique<RecordReader>(source_, *member.input, io_, limits), incoming_,
          [this](u64 bytes) {
            progress_.bytes += bytes;
            options_.progress_callback()(progress_);
          }));
    }
    return streams;
  }

  const Options& options_;
  StageClock clock_;
  const Budget budget_;
  Source source_;
  const Job job_;
  const StreamPlan plan_;
  MemoryMeter memory_;
  BufferRing incoming_;
  BufferRing outgoing_;
  Io io_;
  PacketLog spill_;
  Journal journal_;  // The base Journal records nothing.
  Destination destination_;
  ThreadPool pool_;
  std::vector<MergeInput> members_;
  Progress progress_;
  Stats stats_{.backend = "cpu"};
};

}  // namespace

Stats merge_files(const std::vector<std::string>& inputs, const std::string& output,
                  const Layout& layout, const Options& options) {
  if (options.resume_dir())
    throw Error(ErrorCode::kInvalidArgument,
                "a merge forms no runs, and so cannot be resumed; leave out " +
                    mention(Setting::kResumeDir));
  return FileMerge(inputs, output, layout, options).run();
}

Forecast forecast_merge_files(const std::vector<std::string>& inputs, const std::string& output,
                              const Layout& layout, const Options& options) {
  const Budget budget = host_budget(options);
  const Source source(inputs, output, layout, options, budget, Opening::kAtOnce);
  const Job job = merge_job(options, source, budget, output);
  const StreamPlan plan = plan_for(job, source);
  const u64 passes = plan.passes(source.inputs().size());
  const std::optional<u64> bytes =
      options.input_size() ? options.input_size() : source.record_bytes();
  return {.format = source.layout().describe(),
          .backend = "cpu",
          .threads = 1,
          .host_bytes = budget.host_bytes,
          .temp_dirs = job.temp_dirs,
          .input_bytes = bytes,
          .merge_passes = passes,
          .temp_bytes = bytes.value_or(0) * std::min<u64>(passes - 1, 2)};
}

}  // namespace gpusort
