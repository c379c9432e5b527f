/* Names all that the C header of 0.1 declares, with its type or value. It is never run. */
#include <gpusort/gpusort.h>

#define VALUE(type, name, value) _Static_assert((type)name == value, #name " has changed")
#define HAS_TYPE(expression, ...)                                                   \
  _Static_assert(__builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__), \
                 #expression " has changed")
#define MEMBER(type, name, member_type) HAS_TYPE(((type*)0)->name, member_type)
/* The pointer makes the linker look for the function. */
#define FUNCTION(result, name, ...)    \
  HAS_TYPE(name, result(__VA_ARGS__)); \
  result (*uses_##name)(__VA_ARGS__) = name

VALUE(gpusort_status, GPUSORT_OK, 0);
VALUE(gpusort_status, GPUSORT_INVALID_ARGUMENT, 1);
VALUE(gpusort_status, GPUSORT_BAD_INPUT, 2);
VALUE(gpusort_status, GPUSORT_IO, 3);
VALUE(gpusort_status, GPUSORT_NO_SPACE, 4);
VALUE(gpusort_status, GPUSORT_OUT_OF_MEMORY, 5);
VALUE(gpusort_status, GPUSORT_GPU, 6);
VALUE(gpusort_status, GPUSORT_CORRUPTION, 7);
VALUE(gpusort_status, GPUSORT_INTERNAL, 8);
VALUE(gpusort_status, GPUSORT_CANCELLED, 9);
VALUE(gpusort_status, GPUSORT_WRONG_ORDER, 10);

VALUE(gpusort_format, GPUSORT_FORMAT_AUTO, 0);
VALUE(gpusort_format, GPUSORT_FORMAT_FIXED, 1);
VALUE(gpusort_format, GPUSORT_FORMAT_LINES, 2);
VALUE(gpusort_format, GPUSORT_FORMAT_CSV, 3);
VALUE(gpusort_format, GPUSORT_FORMAT_NPY, 4);
VALUE(gpusort_format, GPUSORT_FORMAT_KEY_VALUE, 5);
VALUE(gpusort_format, GPUSORT_FORMAT_NUL_LINES, 6);

VALUE(gpusort_compression, GPUSORT_COMPRESSION_AUTO, 0);
VALUE(gpusort_compression, GPUSORT_COMPRESSION_NONE, 1);
VALUE(gpusort_compression, GPUSORT_COMPRESSION_ZSTD, 2);
VALUE(gpusort_compression, GPUSORT_COMPRESSION_GZIP, 3);

VALUE(gpusort_layout_setting, GPUSORT_REVERSE, 0);
VALUE(gpusort_layout_setting, GPUSORT_UNIQUE, 1);
VALUE(gpusort_layout_setting, GPUSORT_STABLE, 2);
VALUE(gpusort_layout_setting, GPUSORT_COUNT, 3);
VALUE(gpusort_layout_setting, GPUSORT_LIMIT, 4);
VALUE(gpusort_layout_setting, GPUSORT_SEPARATOR, 5);
VALUE(gpusort_layout_setting, GPUSORT_DECIMAL_MARK, 6);
VALUE(gpusort_layout_setting, GPUSORT_RANDOM_SEED, 7);
VALUE(gpusort_layout_setting, GPUSORT_HEADER_BYTES, 8);
VALUE(gpusort_layout_setting, GPUSORT_HEADER_LINES, 9);
VALUE(gpusort_layout_setting, GPUSORT_INPUT_COMPRESSION, 10);
VALUE(gpusort_layout_setting, GPUSORT_OUTPUT_COMPRESSION, 11);
VALUE(gpusort_layout_setting, GPUSORT_COMPRESSION_LEVEL, 12);
VALUE(gpusort_layout_setting, GPUSORT_VERBATIM, 13);

VALUE(gpusort_backend, GPUSORT_BACKEND_AUTO, 0);
VALUE(gpusort_backend, GPUSORT_BACKEND_GPU, 1);
VALUE(gpusort_backend, GPUSORT_BACKEND_CPU, 2);

VALUE(gpusort_io, GPUSORT_IO_AUTO, 0);
VALUE(gpusort_io, GPUSORT_IO_URING, 1);
VALUE(gpusort_io, GPUSORT_IO_THREADS, 2);

VALUE(gpusort_option, GPUSORT_MEMORY, 0);
VALUE(gpusort_option, GPUSORT_GPU_MEMORY, 1);
VALUE(gpusort_option, GPUSORT_THREADS, 2);
VALUE(gpusort_option, GPUSORT_BACKEND, 3);
VALUE(gpusort_option, GPUSORT_IO_ENGINE, 4);
VALUE(gpusort_option, GPUSORT_SPILL_COMPRESSION, 5);
VALUE(gpusort_option, GPUSORT_RUN_MEMORY, 6);
VALUE(gpusort_option, GPUSORT_RUN_SIZE, 7);
VALUE(gpusort_option, GPUSORT_INPUT_SIZE, 8);
VALUE(gpusort_option, GPUSORT_SYNC, 9);
VALUE(gpusort_option, GPUSORT_VERIFY, 10);
VALUE(gpusort_option, GPUSORT_ADD_DEVICE, 11);

VALUE(gpusort_phase, GPUSORT_READING, 0);
VALUE(gpusort_phase, GPUSORT_MERGING, 1);
VALUE(gpusort_phase, GPUSORT_WRITING, 2);

VALUE(gpusort_step, GPUSORT_STEP_RUNS, 0);
VALUE(gpusort_step, GPUSORT_STEP_MERGE, 1);
VALUE(gpusort_step, GPUSORT_STEP_FINISH, 2);

MEMBER(gpusort_stats, backend, gpusort_backend);
MEMBER(gpusort_stats, records_in, uint64_t);
MEMBER(gpusort_stats, records_out, uint64_t);
MEMBER(gpusort_stats, bytes_in, uint64_t);
MEMBER(gpusort_stats, bytes_out, uint64_t);
MEMBER(gpusort_stats, runs, uint64_t);
MEMBER(gpusort_stats, merge_passes, uint64_t);
MEMBER(gpusort_stats, spill_bytes_written, uint64_t);
MEMBER(gpusort_stats, spill_bytes_read, uint64_t);
MEMBER(gpusort_stats, peak_host_bytes, uint64_t);
MEMBER(gpusort_stats, peak_gpu_bytes, uint64_t);
MEMBER(gpusort_stats, seconds, double);

MEMBER(gpusort_batch, data, const void*);
MEMBER(gpusort_batch, bytes, size_t);
MEMBER(gpusort_batch, records, size_t);

MEMBER(gpusort_pair, key, const void*);
MEMBER(gpusort_pair, key_bytes, size_t);
MEMBER(gpusort_pair, value, const void*);
MEMBER(gpusort_pair, value_bytes, size_t);

HAS_TYPE(gpusort_progress_callback, int (*)(void*, gpusort_phase, uint64_t, uint64_t));
HAS_TYPE(gpusort_note_callback, void (*)(void*, const char*));

FUNCTION(const char*, gpusort_last_error, void);
FUNCTION(gpusort_status, gpusort_layout_create, gpusort_format, uint64_t, gpusort_layout**);
FUNCTION(void, gpusort_layout_destroy, gpusort_layout*);
FUNCTION(gpusort_status, gpusort_layout_add_key, gpusort_layout*, const char*);
FUNCTION(gpusort_status, gpusort_layout_add_header_prefix, gpusort_layout*, const char*);
FUNCTION(gpusort_status, gpusort_layout_set, gpusort_layout*, gpusort_layout_setting, uint64_t);
FUNCTION(gpusort_status, gpusort_options_create, gpusort_options**);
FUNCTION(void, gpusort_options_destroy, gpusort_options*);
FUNCTION(gpusort_status, gpusort_options_set, gpusort_options*, gpusort_option, uint64_t);
FUNCTION(gpusort_status, gpusort_options_add_temp_dir, gpusort_options*, const char*);
FUNCTION(gpusort_status, gpusort_options_set_resume_dir, gpusort_options*, const char*);
FUNCTION(gpusort_status, gpusort_options_on_progress, gpusort_options*, gpusort_progress_callback,
         void*);
FUNCTION(gpusort_status, gpusort_options_on_note, gpusort_options*, gpusort_note_callback, void*);
FUNCTION(gpusort_status, gpusort_sort_files, const char* const*, size_t, const char*,
         const gpusort_layout*, const gpusort_options*, gpusort_stats*);
FUNCTION(gpusort_status, gpusort_merge_files, const char* const*, size_t, const char*,
         const gpusort_layout*, const gpusort_options*, gpusort_stats*);
FUNCTION(gpusort_status, gpusort_check_file, const char*, const gpusort_layout*,
         const gpusort_options*, uint64_t*);
FUNCTION(gpusort_status, gpusort_run_step, const char* const*, size_t, const char*,
         const gpusort_layout*, const char*, gpusort_step, uint64_t, uint64_t,
         const gpusort_options*, gpusort_stats*);
FUNCTION(gpusort_status, gpusort_sorter_create, const gpusort_layout*, const gpusort_options*,
         gpusort_sorter**);
FUNCTION(void, gpusort_sorter_destroy, gpusort_sorter*);
FUNCTION(gpusort_status, gpusort_sorter_push, gpusort_sorter*, const void*, size_t);
FUNCTION(gpusort_status, gpusort_sorter_push_pair, gpusort_sorter*, const void*, size_t,
         const void*, size_t);
FUNCTION(gpusort_status, gpusort_sorter_push_device, gpusort_sorter*, const void*, size_t, void*);
FUNCTION(gpusort_status, gpusort_sorter_finish, gpusort_sorter*);
FUNCTION(gpusort_status, gpusort_sorter_pull, gpusort_sorter*, gpusort_batch*);
FUNCTION(gpusort_status, gpusort_sorter_pull_device, gpusort_sorter*, void*, size_t, void*,
         gpusort_batch*);
FUNCTION(gpusort_status, gpusort_sorter_cancel, gpusort_sorter*);
FUNCTION(gpusort_status, gpusort_sorter_stats, const gpusort_sorter*, gpusort_stats*);
FUNCTION(int, gpusort_batch_take_pair, gpusort_batch*, gpusort_pair*);

int main(void) { return 0; }
