// The implementation of BatchBuilder that both backends share.
#pragma once

#include "backend/basic_batch.hpp"

namespace gpusort {

/// Each step runs the first steps of a batch on a part of the load, and appends their tables to
/// those of the whole. If a part does not fit, or has a record that is refused, the builder gives
/// up and `open` starts over.
template <Executor E>
class BasicBuilder final : public BatchBuilder {
 public:
  BasicBuilder(E executor, StageClock& clock, const BatchRules& rules, const Volume& room)
      : executor_(executor),
        clock_(clock),
        rules_(rules),
        room_(room),
        scope_(executor.workspace()) {
    const Schema& schema = rules.schema;
    Arena& workspace = executor_.workspace();
    keys_ = {.records = {.format = schema.format}, .spec = schema.key_spec()};
    keys_.group_bytes = group_bytes_of(schema);
    keys_.records.starts = starts_ = workspace.take<u64>(room.records + 1);
    if (schema.parts.empty()) return;
    keys_.encoded_starts = encoded_starts_ = workspace.take<u64>(room.records + 1);
    if (schema.measures_groups()) keys_.group_sizes = workspace.take<u32>(room.records);
    keys_.encoded = encoded_ = workspace.take<u8>(room.key_bytes);
  }

  void extend(const u8* data, u64 size) override {
    if (!scope_) return;
    executor_.host_threads().check_cancelled();
    [[maybe_unused]] const auto active = executor_.activate();
    const auto busy = clock_.busy(Stage::kKernels);
    bool fits = false;
    try {
      fits = try_step(data, size);
    } catch (const Error& failure) {
      if (failure.code() != ErrorCode::kOutOfMemory && failure.code() != ErrorCode::kBadInput)
        throw;
    }
    executor_.finish();
    if (!fits) scope_.reset();
  }

  [[nodiscard]] std::unique_ptr<Batch> open(const Load& load) override {
    if (load.counted_bytes > 0 || load.size > load.max_bytes) scope_.reset();
    extend(load.data, load.size);
    if (!scope_) return std::make_unique<BasicBatch<E>>(executor_, clock_, rules_, load);
    return std::make_unique<BasicBatch<E>>(executor_, clock_, rules_, std::move(*scope_), keys_);
  }

  /// Appends the tables of `part`. Public, since nvcc takes no lambda from a private function.
  void append(const KeyTable& part) {
    const u32 count = keys_.records.count;
    u64* starts = starts_ + count;
    u64* encoded_starts = encoded_starts_ != nullptr ? encoded_starts_ + count : nullptr;
    u32* group_sizes = keys_.group_sizes != nullptr ? keys_.group_sizes + count : nullptr;
    const Volume before = {bytes_, count, key_bytes_};
    executor_.for_each(u64{part.records.count} + 1, [=] GPUSORT_HD(u64 i) {
      starts[i] = before.bytes + part.records.starts[i];
      if (encoded_starts != nullptr) encoded_starts[i] = before.key_bytes + part.encoded_starts[i];
      if (group_sizes != nullptr && i < part.records.count) group_sizes[i] = part.group_sizes[i];
    });
    const auto note = [&](u32& first, u32 in_part) {
      if (in_part < part.records.count) first = std::min(first, count + in_part);
    };
    note(keys_.remarks.first_bad, part.remarks.first_bad);
    note(keys_.remarks.first_odd, part.remarks.first_odd);
    keys_.remarks.found_parts |= part.remarks.found_parts;
    keys_.records.count += part.records.count;
  }

 private:
  bool try_step(const u8* data, u64 size) {
    Arena& workspace = executor_.workspace();
    const Load part{.data = data + bytes_,
                    .size = size - bytes_,
                    .taken_workspace = workspace.capacity() - workspace.available()};
    keys_.records.data = data;
    const u64 most =
        std::min(max_records(rules_, part, workspace), room_.records - keys_.records.count + 1);
    if (most == 0) return false;
    if (part.size == 0) return true;

    const Arena::Scope scope(workspace);
    const RecordTable records = find_records(executor_, rules_.schema.format, part, most);
    if (records.count == most) return false;
    refuse_long_records(executor_, records, part, rules_.plan);
    const KeyTable keys = encode_keys(executor_, rules_, part, records);
    const u64 key_bytes =
        encoded_ != nullptr ? fetch(executor_, keys.encoded_starts + keys.records.count) : 0;
    if (keys.records.count < records.count || key_bytes > room_.key_bytes - key_bytes_)
      return false;

    append(keys);
    if (key_bytes > 0) executor_.copy_in(encoded_ + key_bytes_, keys.encoded, key_bytes);
    key_bytes_ += key_bytes;
    bytes_ += fetch_start(executor_, records, records.count);
    return true;
  }

  E executor_;
  StageClock& clock_;
  const BatchRules rules_;
  const Volume room_;
  std::optional<Arena::Scope> scope_;  // Empty once it has given up.
  KeyTable keys_;
  u64* starts_ = nullptr;  // The arrays of `keys_`, to write to.
  u64* encoded_starts_ = nullptr;
  u8* encoded_ = nullptr;
  u64 bytes_ = 0;  // Of the records so far, and of their keys.
  u64 key_bytes_ = 0;
};

}  // namespace gpusort
