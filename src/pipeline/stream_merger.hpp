// Merging inputs that have no index and may be out of order: cursors ─▶ offers ─▶ batch ─▶ writer.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/merge_cursor.hpp"
#include "pipeline/output_writer.hpp"
#include "pipeline/worker.hpp"

namespace gpusort {

/// Merges in rounds. In each, every input offers its next records, and the backend takes all that
/// come before the records not yet offered. Equal keys come in the order of their inputs. One
/// thread at a time.
class StreamMerger {
 public:
  using Cursors = std::vector<std::unique_ptr<MergeCursor>>;

  /// Everything that a Setup refers to must outlive the merger.
  struct Setup {
    CursorPool& cursors;
    Backend& backend;
    ThreadPool& threads;
    BufferRing& ring;
    /// If set, it gets each input record once, apart from those that a limit leaves unmerged.
    std::function<void(Bytes)> see_input;
    std::function<void()> after_round;
    bool is_read_live = false;  ///< Whether another program may be waiting for the output.
  };

  struct Totals {
    u64 records_in = 0;
    u64 records_out = 0;
    u64 dropped_hash = 0;  ///< See Batch::dropped_hash.
    u64 found_parts = 0;   ///< See Batch::found_parts.
    u64 spills = 0;
    u64 extra_passes = 0;  ///< Those that long records have forced.
  };

  explicit StreamMerger(Setup setup);

  /// Merges into the cursors' log. It keeps whole groups, since only the last pass knows which
  /// records are neighbours in the output.
  [[nodiscard]] SpilledBytes spill(Cursors cursors);
  /// The last pass. It thins groups, and stops at the limit, as the schema says.
  void write(Cursors cursors, OutputWriter& writer);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] u64 batches() const { return worker_.batches(); }

 private:
  struct Pass;

  void run(Pass& pass);
  /// Has the files, or else the pipes, make their offers. Returns false if there is no room.
  [[nodiscard]] bool collect_offers(Pass& pass, bool of_pipes);
  /// Returns false, and takes nothing, if the workspace cannot hold all offers.
  [[nodiscard]] bool merge_round(Pass& pass);
  [[nodiscard]] std::unique_ptr<Batch> open_batch(const Pass& pass, std::vector<Offer>& offers);
  void upload(const Pass& pass, std::span<const Offer> offers, u8* load);
  void refuse_bad_value(const Pass& pass, std::span<const Offer> offers, Batch& batch) const;
  void take(Pass& pass, std::span<const Position> taken);
  /// Keeps `record` at the front of the load, since more of its group may come in the next round.
  /// Its offset counts from `start`. An empty record holds back nothing.
  void hold_back(const Occurrence& record, u64 start);
  /// Where the records of a round start in the worker's load. At its front lie a count and the
  /// record that is held back, which only the last pass takes in.
  [[nodiscard]] u64 load_start(const Pass& pass) const;
  /// For inputs whose next records do not fit side by side: merges each half of them first.
  void narrow(Pass& pass);

  const Setup setup_;
  const Schema& schema_;
  const Plan& plan_;
  Schema spill_schema_;
  Worker worker_;
  u64 held_bytes_ = 0;  // The size of the record that is held back, without its count.
  u64 depth_ = 0;       // How many passes wait for a narrower one.
  Totals totals_;
  ThreadPool readers_;
  ThreadPool read_ahead_{1};
};

}  // namespace gpusort
