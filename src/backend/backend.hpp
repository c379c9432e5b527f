// What the pipeline asks of a GPU or of the CPU.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/tray.hpp"
#include "base/arena.hpp"
#include "format/schema.hpp"
#include "plan/plan.hpp"
#include "run/window.hpp"

namespace gpusort {

/// The start of a record in a sorted batch.
struct Position {
  u64 offset = 0;
  u32 rank = 0;
};

/// The start of a block in a sorted batch.
struct BlockStart {
  u64 offset = 0;
  u32 rank = 0;
  u32 key_size = 0;
  u64 key_bytes = 0;  ///< The total size of the encoded keys up to the next BlockStart.
  /// How many bytes its key shares with that of the BlockStart before, or 0 if that is not known.
  u32 shared_bytes = 0;
  u8 key_head[kKeyHeadBytes];
};

/// The most entries that `Batch::block_starts` returns at a time.
inline constexpr u32 kMaxBlockStarts = 1024;

/// The records at the front of a batch that are in order and have no bad value.
struct OrderedFront {
  u32 end = 0;      ///< The number of the first record that is not among them.
  u32 records = 0;  ///< Not counting blank rows. The fields below are valid only if there is one.
  u32 first = 0;    ///< The number of the first that is not a blank row.
  u32 first_key_size = 0;  ///< If the schema keeps one record of a group, of the group's key.
  u32 last_key_size = 0;
  u64 hash = 0;           ///< The sum of `hash_record`, if BatchRules asks for it.
  u64 counted_lines = 0;  ///< The sum of their counts, likewise.
};

/// The next records of one input of a merge: the bytes [begin, end) of a load.
struct Offer {
  u64 begin = 0;
  u64 end = 0;
  bool is_last = false;  ///< Whether the input ends with them.
};

/// What `Batch::merge_offers` did.
struct MergedOffers {
  /// For each offer, the bytes and the records that were taken from its front.
  std::vector<Position> taken;
  bool has_passed_limit = false;
};

/// A record of a batch's result, where it lies in the load.
struct Occurrence {
  u64 offset = 0;
  u64 size = 0;   ///< With its terminator, and without a count.
  u64 count = 1;  ///< How many lines it stands for.
};

/// A group of a batch's result.
struct Group {
  Position end;
  u32 key_size = 0;  ///< How much of their keys its records share.
};

/// How many records of a window belong to the groups of its cuts.
struct EdgeGroups {
  u64 leading = 0;
  u64 trailing = 0;
  bool is_one = false;  ///< Whether both cuts lie in the same group.
};

/// What a sort or a merge is to make of a batch.
struct Goal {
  u64 limit = kUnlimited;
  bool is_run = false;  ///< If so, records keep their tags.
  /// The records of other windows that count towards what a group keeps: those before the first
  /// group, or, if the last records of groups stay, those after the last.
  u64 outside = 0;
  bool always_merges = false;  ///< Even where sorting a window again is faster. For measuring that.
};

/// Whole records in a backend's memory, with their keys. It holds the workspace while it lives.
/// Call one of `sort`, `merge`, `merge_offers` and `check_order` once, then read the result. The
/// two kinds of gather may run on any threads, beside the other calls.
class Batch {
 public:
  virtual ~Batch() = default;

  /// The records that the batch took, and their bytes.
  [[nodiscard]] virtual u32 records_in() const = 0;
  [[nodiscard]] virtual u64 bytes_in() const = 0;

  /// How many numbers its records take, if the schema yields numbers. Blank rows take none.
  [[nodiscard]] virtual u32 numbers_taken() const = 0;

  /// A bit for each of the first 64 parts of the key whose path some record has.
  [[nodiscard]] virtual u64 found_parts() const = 0;
  /// The number of the first record that has a value of the wrong type, if any.
  [[nodiscard]] virtual std::optional<u32> bad_record() const = 0;
  /// Likewise, for a value that is worth a note.
  [[nodiscard]] virtual std::optional<u32> odd_record() const = 0;
  /// The offset of `record` in the load. For `records_in()`, it returns `bytes_in()`.
  [[nodiscard]] virtual u64 start_of(u32 record) = 0;
  /// Copies from the load.
  virtual void read_load(u64 offset, MutableBytes target) = 0;

  /// Sorting and merging drop blank rows, what the GroupRule drops, and records past the limit.
  virtual void sort(const Goal& goal) = 0;
  /// For a batch of the blocks of a window: merges what lies between the cuts.
  virtual void merge(const Cuts& cuts, const Goal& goal) = 0;
  /// For such a batch. It may come before `merge`.
  [[nodiscard]] virtual EdgeGroups edge_groups(const Cuts& cuts) = 0;
  /// Takes the least of the offers' first records again and again, whether they are in order or
  /// not, until it needs more of an input than was offered. Keeps at most `limit` records. A record
  /// may lie in front of the offers, and then comes first.
  [[nodiscard]] virtual MergedOffers merge_offers(std::span<const Offer> offers, u64 limit) = 0;
  /// Compares neighbours. If the schema keeps one record of a group, a second is out of order too.
  /// Only `read_key` may follow: rank 0 is the first of the records in order, and rank 1 the last.
  [[nodiscard]] virtual OrderedFront check_order() = 0;

  [[nodiscard]] virtual u32 records() const = 0;
  [[nodiscard]] virtual u64 bytes() const = 0;
  [[nodiscard]] virtual u32 blank_rows() const = 0;
  /// The sum of `hash_record` over the dropped records other than blank rows, if BatchRules asks
  /// for it.
  [[nodiscard]] virtual u64 dropped_hash() const = 0;

  /// Copies the result's bytes from `offset` on to `target`, a part of an outgoing staging buffer.
  virtual void gather(u64 offset, MutableBytes target) const = 0;
  /// Likewise, to the front of `tray`.
  virtual void gather_into(Tray& tray, u64 offset, u64 size) const = 0;

  /// Finds the record that holds the result's byte `offset`, or the end if that lies past it.
  [[nodiscard]] virtual Position position_at(u64 offset) = 0;

  /// Finds the record of that rank, or the end if there are no more records than that.
  [[nodiscard]] virtual Position position_of(u64 rank) = 0;
  [[nodiscard]] virtual Occurrence record_at(u32 rank) = 0;
  /// The group that has the record of that rank.
  [[nodiscard]] virtual Group group_at(u32 rank) = 0;

  /// Cuts the result from `offset`, where a record starts, into blocks of about `block_bytes`.
  /// Returns up to `kMaxBlockStarts` starts. The last entry only marks the end of the block before
  /// it.
  [[nodiscard]] virtual std::vector<BlockStart> block_starts(u64 offset, u64 block_bytes) = 0;
  /// Copies the bytes from `depth` on of the key of the result's `rank`-th record, which must have
  /// that many.
  virtual void read_key(u32 rank, u32 depth, MutableBytes target) = 0;
};

/// The settings that all batches of a sort share.
struct BatchRules {
  const Schema& schema;
  const Plan& plan;
  bool hashes = false;  ///< Whether batches sum `hash_record`, for verification.
};

/// The bytes of a load from `offset` on come from `input`, starting `input_offset` after its
/// header.
struct Provenance {
  u64 offset = 0;
  u64 input = 0;
  u64 input_offset = 0;
};

/// Raw records in a backend's memory. `kReadSlack` committed bytes follow them.
struct Load {
  const u8* data = nullptr;
  u64 size = 0;
  u64 max_bytes = kUnlimited;  ///< A batch exceeds this only if its one record is longer.
  /// The number of the load's first record within the whole input, for messages.
  u64 first_number = 1;
  u64 counted_bytes = 0;  ///< Records that start before this offset have a count in front.
  /// Known record starts, for key-value records, which can only be parsed sequentially. The offsets
  /// are in host memory, ascend from 0, and are at least `kAnchorSpacing` apart.
  std::span<const u64> anchors;
  u64 taken_workspace = 0;  ///< What a BatchBuilder has set aside.

  // For a schema with tags.
  bool is_tagged = false;  ///< Whether the records come from runs, and so have their tags in front.
  u64 first_tag = 0;       ///< For an argsort of records without tags: the first one's number.
  std::span<const Provenance> provenance;  ///< For a shuffle of such records, from offset 0 on.
};

inline constexpr u64 kAnchorSpacing = 4 * kKiB;

/// Adds `offset` to the anchors of a load, unless it is too near the last.
inline void add_anchor(std::vector<u64>& anchors, u64 offset) {
  if (anchors.empty() || offset >= anchors.back() + kAnchorSpacing) anchors.push_back(offset);
}

/// Finds the records of a load and encodes their keys while the rest of it is still on its way. It
/// holds the workspace. One thread at a time.
class BatchBuilder {
 public:
  virtual ~BatchBuilder() = default;

  /// Takes the next whole records among the first `size` bytes of the load. What is wrong with them
  /// is left for `open` to report.
  virtual void extend(const u8* data, u64 size) = 0;
  /// As Backend::open. No call may follow.
  [[nodiscard]] virtual std::unique_ptr<Batch> open(const Load& load) = 0;
};

/// Pointers into a backend's regions mean nothing on the host. All functions are thread-safe, and
/// return when their work is done.
class Backend {
 public:
  enum class Staging {
    kUploadOnly,  ///< The host never reads it, so it may be write-combined.
    kReadable,
  };

  virtual ~Backend() = default;

  [[nodiscard]] virtual const char* name() const = 0;

  /// Returns host memory that this backend, and any other of its kind, copies to and from at full
  /// speed.
  [[nodiscard]] virtual std::unique_ptr<Region> make_staging(u64 bytes, Staging use) = 0;
  /// Memory for loads and the workspace.
  [[nodiscard]] virtual std::unique_ptr<Region> make_region(u64 capacity) = 0;

  virtual void upload(u8* target, Bytes source) = 0;
  /// Copies between two regions, or from one to staging memory.
  virtual void copy(u8* target, const u8* source, u64 bytes) = 0;
  /// As `copy`, for the pieces of runs. It does not wait for uploads.
  virtual void download(u8* target, const u8* source, u64 bytes) { copy(target, source, bytes); }

  /// The trays of a plan that has room for them.
  [[nodiscard]] virtual std::vector<std::unique_ptr<Tray>> make_trays(const Plan& /*plan*/) {
    return {};
  }

  /// Takes as many whole records from the front of `load` as `workspace` can sort, perhaps none,
  /// and encodes their keys. Throws if one of them is longer than the plan allows.
  [[nodiscard]] virtual std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load,
                                                    Arena& workspace) = 0;
  /// For a schema that `can_key_ahead`. The builder sets aside tables for `room`, which `workspace`
  /// must be able to sort.
  [[nodiscard]] virtual std::unique_ptr<BatchBuilder> begin(const BatchRules& rules,
                                                            const Volume& room,
                                                            Arena& workspace) = 0;
};

/// Whether the records of `schema` take work to find, and a BatchBuilder can do it.
[[nodiscard]] inline bool can_key_ahead(const Schema& schema) {
  return !schema.format.is_fixed() && !schema.format.states_size() && schema.tag == Tag::kNone &&
         !schema.needs_host_encoder() &&
         (schema.parts.empty() || schema.key_spec().encoded_size == KeySpec::kVaries);
}

/// Describes how much workspace batches of `schema` need.
[[nodiscard]] inline Footprint footprint_of(const Schema& schema) {
  return {!schema.format.is_fixed(), schema.key_spec().encoded_size == KeySpec::kVaries,
          schema.table_bytes(),
          (schema.measures_groups() ? 1U : 0U) + (schema.yields_numbers() ? 1U : 0U)};
}

}  // namespace gpusort
