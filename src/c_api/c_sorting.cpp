// The C API's sorts of files and of Arrow streams, and its sorters.
#include "c_api/c_boundary.hpp"
#include "keys/key_value.hpp"

using namespace gpusort;

namespace {

Options or_defaults(const gpusort_options* options) {
  return options != nullptr ? options->options : Options();
}

std::span<const std::byte> span_of(const void* data, size_t bytes) {
  if (data == nullptr && bytes > 0) throw Error(ErrorCode::kInvalidArgument, "an argument is null");
  return {static_cast<const std::byte*>(data), bytes};
}

void report(const Stats& stats, gpusort_stats* target) {
  if (target == nullptr) return;
  *target = {.backend = stats.backend == "gpu" ? GPUSORT_BACKEND_GPU : GPUSORT_BACKEND_CPU,
             .records_in = stats.records_in,
             .records_out = stats.records_out,
             .bytes_in = stats.bytes_in,
             .bytes_out = stats.bytes_out,
             .runs = stats.runs,
             .merge_passes = stats.merge_passes,
             .spill_bytes_written = stats.spill_bytes_written,
             .spill_bytes_read = stats.spill_bytes_read,
             .peak_host_bytes = stats.peak_host_bytes,
             .peak_gpu_bytes = stats.peak_gpu_bytes,
             .seconds = stats.seconds};
}

std::vector<std::string> paths_of(const char* const* inputs, size_t count) {
  std::vector<std::string> paths;
  for (const char* input : std::span(inputs, count)) {
    if (input == nullptr) throw Error(ErrorCode::kInvalidArgument, "an input is null");
    paths.emplace_back(input);
  }
  return paths;
}

}  // namespace

gpusort_status gpusort_sort_files(const char* const* inputs, size_t input_count, const char* output,
                                  const gpusort_layout* layout, const gpusort_options* options,
                                  gpusort_stats* stats) {
  return guarded({inputs, output, layout}, [&] {
    report(sort_files(paths_of(inputs, input_count), output, layout->layout, or_defaults(options)),
           stats);
  });
}

gpusort_status gpusort_merge_files(const char* const* inputs, size_t input_count,
                                   const char* output, const gpusort_layout* layout,
                                   const gpusort_options* options, gpusort_stats* stats) {
  return guarded({inputs, output, layout}, [&] {
    report(merge_files(paths_of(inputs, input_count), output, layout->layout, or_defaults(options)),
           stats);
  });
}

gpusort_status gpusort_sort_arrow(ArrowArrayStream* input, const gpusort_layout* layout,
                                  const gpusort_options* options, ArrowArrayStream* output,
                                  gpusort_stats* stats) {
  return guarded({input, layout, output}, [&] {
    report(sort_arrow(input, layout->layout, or_defaults(options), output), stats);
  });
}

gpusort_status gpusort_run_step(const char* const* inputs, size_t input_count, const char* output,
                                const gpusort_layout* layout, const char* work_dir,
                                gpusort_step step, uint64_t part, uint64_t parts,
                                const gpusort_options* options, gpusort_stats* stats) {
  return guarded({inputs, output, layout, work_dir}, [&] {
    const ClusterSort sort(paths_of(inputs, input_count), output, layout->layout, work_dir);
    switch (step) {
      case GPUSORT_STEP_RUNS:
        return report(sort.form_runs({part, parts}, or_defaults(options)), stats);
      case GPUSORT_STEP_MERGE:
        return report(sort.merge_slice({part, parts}, or_defaults(options)), stats);
      case GPUSORT_STEP_FINISH: return report(sort.finish(or_defaults(options)), stats);
    }
    throw Error(ErrorCode::kInvalidArgument, "there is no such step");
  });
}

gpusort_status gpusort_check_file(const char* input, const gpusort_layout* layout,
                                  const gpusort_options* options, uint64_t* disorder) {
  return guarded({input, layout, disorder}, [&] {
    *disorder = check_file(input, layout->layout, or_defaults(options)).value_or(Disorder{}).record;
  });
}

gpusort_status gpusort_sorter_create(const gpusort_layout* layout, const gpusort_options* options,
                                     gpusort_sorter** sorter) {
  return guarded({layout, sorter}, [&] {
    *sorter = new gpusort_sorter{Sorter(layout->layout, or_defaults(options))};
  });
}

void gpusort_sorter_destroy(gpusort_sorter* sorter) { delete sorter; }

gpusort_status gpusort_sorter_push(gpusort_sorter* sorter, const void* records, size_t bytes) {
  return guarded({sorter}, [&] { sorter->sorter.push(span_of(records, bytes)); });
}

gpusort_status gpusort_sorter_push_pair(gpusort_sorter* sorter, const void* key, size_t key_bytes,
                                        const void* value, size_t value_bytes) {
  return guarded(
      {sorter}, [&] { sorter->sorter.push(span_of(key, key_bytes), span_of(value, value_bytes)); });
}

gpusort_status gpusort_sorter_push_device(gpusort_sorter* sorter, const void* records, size_t bytes,
                                          void* stream) {
  return guarded(
      {sorter}, [&] { sorter->sorter.push_device(span_of(records, bytes).data(), bytes, stream); });
}

gpusort_status gpusort_sorter_finish(gpusort_sorter* sorter) {
  return guarded({sorter}, [&] { sorter->sorter.finish(); });
}

gpusort_status gpusort_sorter_pull(gpusort_sorter* sorter, gpusort_batch* batch) {
  return guarded({sorter, batch}, [&] {
    const std::optional<SortedBatch> next = sorter->sorter.pull();
    *batch = next ? gpusort_batch{next->bytes().data(), next->bytes().size(), next->records()}
                  : gpusort_batch{};
  });
}

gpusort_status gpusort_sorter_pull_into(gpusort_sorter* sorter, void* target, size_t capacity,
                                        gpusort_batch* batch) {
  return guarded({sorter, target, batch}, [&] {
    const SortedBatch next = sorter->sorter.pull_into({static_cast<std::byte*>(target), capacity});
    *batch = {target, next.bytes().size(), next.records()};
  });
}

gpusort_status gpusort_sorter_pull_device(gpusort_sorter* sorter, void* target, size_t capacity,
                                          void* stream, gpusort_batch* batch) {
  return guarded({sorter, target, batch}, [&] {
    const DeviceBatch next = sorter->sorter.pull_device(target, capacity, stream);
    *batch = {target, next.bytes, next.records};
  });
}

gpusort_status gpusort_sorter_cancel(gpusort_sorter* sorter) {
  return guarded({sorter}, [&] { sorter->sorter.cancel(); });
}

gpusort_status gpusort_sorter_stats(const gpusort_sorter* sorter, gpusort_stats* stats) {
  return guarded({sorter, stats}, [&] { report(sorter->sorter.stats(), stats); });
}

int gpusort_batch_take_pair(gpusort_batch* batch, gpusort_pair* pair) {
  if (batch == nullptr || pair == nullptr || batch->records == 0 ||
      batch->bytes < kKeyValueHeaderBytes)
    return 0;
  const auto* record = static_cast<const u8*>(batch->data);
  const u64 header = little_endian({record, kKeyValueHeaderBytes});
  const u64 size = key_value_size(header);
  if (size > batch->bytes) return 0;
  const u64 value_start = kKeyValueHeaderBytes + stated_key_size(header);
  *pair = {record + kKeyValueHeaderBytes, stated_key_size(header), record + value_start,
           size - value_start};
  *batch = {record + size, batch->bytes - size, batch->records - 1};
  return 1;
}
