/* The C API. It mirrors the C++ one, whose headers say more about each call.
 *
 * A function that returns a status has changed none of its outputs unless that is GPUSORT_OK.
 * A null handle is an error, except in the destroy functions. Strings end in NUL. */
#ifndef GPUSORT_GPUSORT_H
#define GPUSORT_GPUSORT_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#include "gpusort/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpusort_status {
  GPUSORT_OK = 0,
  GPUSORT_INVALID_ARGUMENT,
  GPUSORT_BAD_INPUT,
  GPUSORT_IO,
  GPUSORT_NO_SPACE,
  GPUSORT_OUT_OF_MEMORY,
  GPUSORT_GPU,
  GPUSORT_CORRUPTION,
  GPUSORT_INTERNAL,
  GPUSORT_CANCELLED,
  GPUSORT_WRONG_ORDER
} gpusort_status;

/* The message of this thread's last failure. It lasts until the next one. */
GPUSORT_API const char* gpusort_last_error(void);

/* Layouts */

typedef struct gpusort_layout gpusort_layout;

typedef enum gpusort_format {
  GPUSORT_FORMAT_AUTO,
  GPUSORT_FORMAT_FIXED,
  GPUSORT_FORMAT_LINES,
  GPUSORT_FORMAT_CSV,
  GPUSORT_FORMAT_NPY,
  GPUSORT_FORMAT_KEY_VALUE,
  GPUSORT_FORMAT_NUL_LINES,
  GPUSORT_FORMAT_BED, /* These five are the kinds of gpusort::Layout::preset. */
  GPUSORT_FORMAT_VCF,
  GPUSORT_FORMAT_GFF,
  GPUSORT_FORMAT_SAM,
  GPUSORT_FORMAT_PAIRS,
  GPUSORT_FORMAT_JSON_LINES,
  GPUSORT_FORMAT_ARROW
} gpusort_format;

typedef enum gpusort_compression {
  GPUSORT_COMPRESSION_AUTO,
  GPUSORT_COMPRESSION_NONE,
  GPUSORT_COMPRESSION_ZSTD,
  GPUSORT_COMPRESSION_GZIP,
  GPUSORT_COMPRESSION_XZ,
  GPUSORT_COMPRESSION_BZIP2,
  GPUSORT_COMPRESSION_LZ4
} gpusort_compression;

/* Each is a modifier of gpusort::Layout. Its value is a number, a byte, or 1 for "on". */
typedef enum gpusort_layout_setting {
  GPUSORT_REVERSE,
  GPUSORT_UNIQUE,
  GPUSORT_STABLE,
  GPUSORT_COUNT,
  GPUSORT_LIMIT,
  GPUSORT_SEPARATOR,
  GPUSORT_DECIMAL_MARK,
  GPUSORT_RANDOM_SEED,
  GPUSORT_HEADER_BYTES,
  GPUSORT_HEADER_LINES,
  GPUSORT_INPUT_COMPRESSION,  /* A gpusort_compression. */
  GPUSORT_OUTPUT_COMPRESSION, /* A gpusort_compression. */
  GPUSORT_COMPRESSION_LEVEL,
  GPUSORT_VERBATIM,
  GPUSORT_QUOTE,
  GPUSORT_ESCAPE,
  GPUSORT_GROUP_KEYS,
  GPUSORT_PER_GROUP,
  GPUSORT_KEEP_LAST,
  GPUSORT_SHUFFLE,
  GPUSORT_ARGSORT,
  GPUSORT_SPLIT_ROWS,
  GPUSORT_SPLIT_SIZE,
  GPUSORT_SPLIT_GROUPS,
  GPUSORT_ROW_GROUP_SIZE
} gpusort_layout_setting;

/* `record_size` is used only for GPUSORT_FORMAT_FIXED. */
GPUSORT_API gpusort_status gpusort_layout_create(gpusort_format format, uint64_t record_size,
                                                 gpusort_layout** layout);
GPUSORT_API void gpusort_layout_destroy(gpusort_layout* layout);
/* `key` is spelled as gpusort-ext spells it for the layout's format: "8:f32:desc" for fixed-size
 * records, "2,2n" for lines, or "price:number" for a column. */
GPUSORT_API gpusort_status gpusort_layout_add_key(gpusort_layout* layout, const char* key);
GPUSORT_API gpusort_status gpusort_layout_add_header_prefix(gpusort_layout* layout,
                                                            const char* prefix);
GPUSORT_API gpusort_status gpusort_layout_add_null(gpusort_layout* layout, const char* text);
GPUSORT_API gpusort_status gpusort_layout_set_date_format(gpusort_layout* layout,
                                                          const char* format);
GPUSORT_API gpusort_status gpusort_layout_set_list(gpusort_layout* layout,
                                                   const char* const* values, size_t count);
GPUSORT_API gpusort_status gpusort_layout_set(gpusort_layout* layout,
                                              gpusort_layout_setting setting, uint64_t value);

/* Options. Where a call takes them, null stands for the defaults. */

typedef struct gpusort_options gpusort_options;

typedef enum gpusort_backend {
  GPUSORT_BACKEND_AUTO,
  GPUSORT_BACKEND_GPU,
  GPUSORT_BACKEND_CPU
} gpusort_backend;
typedef enum gpusort_io { GPUSORT_IO_AUTO, GPUSORT_IO_URING, GPUSORT_IO_THREADS } gpusort_io;

/* Each is a setter of gpusort::Options. */
typedef enum gpusort_option {
  GPUSORT_MEMORY,
  GPUSORT_GPU_MEMORY,
  GPUSORT_THREADS,
  GPUSORT_BACKEND,           /* A gpusort_backend. */
  GPUSORT_IO_ENGINE,         /* A gpusort_io. */
  GPUSORT_SPILL_COMPRESSION, /* A gpusort_compression: auto, none or zstd. */
  GPUSORT_RUN_MEMORY,
  GPUSORT_RUN_SIZE,
  GPUSORT_INPUT_SIZE,
  GPUSORT_SYNC,
  GPUSORT_VERIFY,
  GPUSORT_ADD_DEVICE
} gpusort_option;

typedef enum gpusort_phase { GPUSORT_READING, GPUSORT_MERGING, GPUSORT_WRITING } gpusort_phase;

/* `total_bytes` is 0 if it is not known. A nonzero return value cancels the sort. */
typedef int (*gpusort_progress_callback)(void* context, gpusort_phase phase, uint64_t bytes,
                                         uint64_t total_bytes);
typedef void (*gpusort_note_callback)(void* context, const char* note);

GPUSORT_API gpusort_status gpusort_options_create(gpusort_options** options);
GPUSORT_API void gpusort_options_destroy(gpusort_options* options);
GPUSORT_API gpusort_status gpusort_options_set(gpusort_options* options, gpusort_option option,
                                               uint64_t value);
GPUSORT_API gpusort_status gpusort_options_add_temp_dir(gpusort_options* options,
                                                        const char* folder);
GPUSORT_API gpusort_status gpusort_options_set_resume_dir(gpusort_options* options,
                                                          const char* folder);
GPUSORT_API gpusort_status gpusort_options_on_progress(gpusort_options* options,
                                                       gpusort_progress_callback callback,
                                                       void* context);
GPUSORT_API gpusort_status gpusort_options_on_note(gpusort_options* options,
                                                   gpusort_note_callback callback, void* context);

/* Files. `stats` may be null. */

typedef struct gpusort_stats {
  gpusort_backend backend;
  uint64_t records_in;
  uint64_t records_out;
  uint64_t bytes_in;
  uint64_t bytes_out;
  uint64_t runs;
  uint64_t merge_passes;
  uint64_t spill_bytes_written;
  uint64_t spill_bytes_read;
  uint64_t peak_host_bytes;
  uint64_t peak_gpu_bytes;
  double seconds;
} gpusort_stats;

GPUSORT_API gpusort_status gpusort_sort_files(const char* const* inputs, size_t input_count,
                                              const char* output, const gpusort_layout* layout,
                                              const gpusort_options* options, gpusort_stats* stats);
GPUSORT_API gpusort_status gpusort_merge_files(const char* const* inputs, size_t input_count,
                                               const char* output, const gpusort_layout* layout,
                                               const gpusort_options* options,
                                               gpusort_stats* stats);
/* Gives the number, from 1, of the first record that is out of order, or 0 if there is none. */
GPUSORT_API gpusort_status gpusort_check_file(const char* input, const gpusort_layout* layout,
                                              const gpusort_options* options, uint64_t* disorder);

/* One task of a gpusort::ClusterSort. `part` and `parts` are ignored for the last step. */
typedef enum gpusort_step {
  GPUSORT_STEP_RUNS,
  GPUSORT_STEP_MERGE,
  GPUSORT_STEP_FINISH
} gpusort_step;

GPUSORT_API gpusort_status gpusort_run_step(const char* const* inputs, size_t input_count,
                                            const char* output, const gpusort_layout* layout,
                                            const char* work_dir, gpusort_step step, uint64_t part,
                                            uint64_t parts, const gpusort_options* options,
                                            gpusort_stats* stats);

/* As gpusort::sort_arrow. It releases `input` also if it fails, unless an argument is null. */
struct ArrowArrayStream;
GPUSORT_API gpusort_status gpusort_sort_arrow(struct ArrowArrayStream* input,
                                              const gpusort_layout* layout,
                                              const gpusort_options* options,
                                              struct ArrowArrayStream* output,
                                              gpusort_stats* stats);

/* Sorters. Each keeps its own copy of the layout and the options. */

typedef struct gpusort_sorter gpusort_sorter;

/* Pulled records. `bytes` is 0 at the end of the result. */
typedef struct gpusort_batch {
  const void* data;
  size_t bytes;
  size_t records;
} gpusort_batch;

typedef struct gpusort_pair {
  const void* key;
  size_t key_bytes;
  const void* value;
  size_t value_bytes;
} gpusort_pair;

GPUSORT_API gpusort_status gpusort_sorter_create(const gpusort_layout* layout,
                                                 const gpusort_options* options,
                                                 gpusort_sorter** sorter);
GPUSORT_API void gpusort_sorter_destroy(gpusort_sorter* sorter);
GPUSORT_API gpusort_status gpusort_sorter_push(gpusort_sorter* sorter, const void* records,
                                               size_t bytes);
GPUSORT_API gpusort_status gpusort_sorter_push_pair(gpusort_sorter* sorter, const void* key,
                                                    size_t key_bytes, const void* value,
                                                    size_t value_bytes);
/* `stream` is a cudaStream_t. */
GPUSORT_API gpusort_status gpusort_sorter_push_device(gpusort_sorter* sorter, const void* records,
                                                      size_t bytes, void* stream);
GPUSORT_API gpusort_status gpusort_sorter_finish(gpusort_sorter* sorter);
/* The batch is borrowed until the next pull. */
GPUSORT_API gpusort_status gpusort_sorter_pull(gpusort_sorter* sorter, gpusort_batch* batch);
GPUSORT_API gpusort_status gpusort_sorter_pull_into(gpusort_sorter* sorter, void* target,
                                                    size_t capacity, gpusort_batch* batch);
GPUSORT_API gpusort_status gpusort_sorter_pull_device(gpusort_sorter* sorter, void* target,
                                                      size_t capacity, void* stream,
                                                      gpusort_batch* batch);
GPUSORT_API gpusort_status gpusort_sorter_cancel(gpusort_sorter* sorter);
GPUSORT_API gpusort_status gpusort_sorter_stats(const gpusort_sorter* sorter, gpusort_stats* stats);

/* Takes the first key and value off a batch that was pulled to the host. Returns 0 if it has none.
 */
GPUSORT_API int gpusort_batch_take_pair(gpusort_batch* batch, gpusort_pair* pair);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
