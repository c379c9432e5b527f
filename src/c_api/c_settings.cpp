// The C API's errors, layouts and options.
#include <algorithm>
#include <array>
#include <cstdio>

#include "base/errors.hpp"
#include "c_api/c_boundary.hpp"
#include "codec/codec.hpp"

using namespace gpusort;

namespace {

// A fixed array, since the failure may be that memory has run out.
thread_local std::array<char, 4096> last_error;

static_assert(GPUSORT_COMPRESSION_LZ4 == static_cast<int>(Compression::kLz4));
static_assert(GPUSORT_WRITING == static_cast<int>(Progress::Phase::kWriting));
static_assert(GPUSORT_INVALID_ARGUMENT == static_cast<int>(ErrorCode::kInvalidArgument) &&
              GPUSORT_INTERNAL == static_cast<int>(ErrorCode::kInternal) &&
              GPUSORT_WRONG_ORDER == static_cast<int>(ErrorCode::kWrongOrder));

gpusort_status fail(gpusort_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

gpusort_status fail(const Error& failure) {
  const auto status = static_cast<gpusort_status>(failure.code());
  try {
    return fail(status, failure.message(spell_for_c).c_str());
  } catch (const std::bad_alloc&) {
    return fail(status, failure.what());
  }
}

[[noreturn]] void refuse_number(const char* what) {
  throw Error(ErrorCode::kInvalidArgument, std::string("there is no such ") + what);
}

/// Returns the choice at index `number`, the value of a C enumerator.
template <class Choice>
Choice pick(std::uint64_t number, std::initializer_list<Choice> choices) {
  if (number >= choices.size()) refuse_number("choice");
  return choices.begin()[number];
}

/// gpusort_compression and Compression have the same values.
Compression compression_numbered(std::uint64_t number) {
  if (number > GPUSORT_COMPRESSION_NONE + all_codecs().size()) refuse_number("choice");
  return static_cast<Compression>(number);
}

Layout changed(const Layout& layout, gpusort_layout_setting setting, std::uint64_t value) {
  switch (setting) {
    case GPUSORT_REVERSE: return layout.reverse(value != 0);
    case GPUSORT_UNIQUE: return layout.unique(value != 0);
    case GPUSORT_STABLE: return layout.stable(value != 0);
    case GPUSORT_COUNT: return layout.count(value != 0);
    case GPUSORT_LIMIT: return layout.limit(value);
    case GPUSORT_SEPARATOR: return layout.separator(static_cast<char>(value));
    case GPUSORT_DECIMAL_MARK: return layout.decimal_mark(static_cast<char>(value));
    case GPUSORT_RANDOM_SEED: return layout.random_seed(value);
    case GPUSORT_HEADER_BYTES: return layout.header_bytes(value);
    case GPUSORT_HEADER_LINES: return layout.header_lines(value);
    case GPUSORT_INPUT_COMPRESSION: return layout.input_compression(compression_numbered(value));
    case GPUSORT_OUTPUT_COMPRESSION: return layout.output_compression(compression_numbered(value));
    case GPUSORT_COMPRESSION_LEVEL:
      return layout.compression_level(static_cast<int>(std::min<std::uint64_t>(value, 100)));
    case GPUSORT_VERBATIM: return layout.verbatim(value != 0);
    case GPUSORT_QUOTE: return layout.quote(static_cast<char>(value));
    case GPUSORT_ESCAPE: return layout.escape(static_cast<char>(value));
    case GPUSORT_GROUP_KEYS: return layout.group_keys(value);
    case GPUSORT_PER_GROUP: return layout.per_group(value);
    case GPUSORT_KEEP_LAST: return layout.keep_last(value != 0);
    case GPUSORT_SHUFFLE: return layout.shuffle(value != 0);
    case GPUSORT_ARGSORT: return layout.argsort(value != 0);
    case GPUSORT_SPLIT_ROWS: return layout.split_rows(value);
    case GPUSORT_ROW_GROUP_SIZE: return layout.row_group_size(value);
    case GPUSORT_SPLIT_SIZE: return layout.split_size(value);
    case GPUSORT_SPLIT_GROUPS: return layout.split_groups(value != 0);
  }
  refuse_number("setting");
}

Options& change(Options& options, gpusort_option option, std::uint64_t value) {
  const auto small = static_cast<int>(std::min<std::uint64_t>(value, 1024));
  switch (option) {
    case GPUSORT_MEMORY: return options.set_memory(value);
    case GPUSORT_GPU_MEMORY: return options.set_gpu_memory(value);
    case GPUSORT_THREADS: return options.set_threads(small);
    case GPUSORT_BACKEND:
      return options.set_backend(
          pick(value, {BackendChoice::kAuto, BackendChoice::kGpu, BackendChoice::kCpu}));
    case GPUSORT_IO_ENGINE:
      return options.set_io(pick(value, {IoChoice::kAuto, IoChoice::kUring, IoChoice::kThreads}));
    case GPUSORT_SPILL_COMPRESSION:
      return options.set_spill_compression(
          pick(value, {SpillCompression::kAuto, SpillCompression::kNone, SpillCompression::kZstd}));
    case GPUSORT_RUN_MEMORY: return options.set_run_memory(value);
    case GPUSORT_RUN_SIZE: return options.set_run_size(value);
    case GPUSORT_INPUT_SIZE: return options.set_input_size(value);
    case GPUSORT_SYNC: return options.set_sync(value != 0);
    case GPUSORT_VERIFY: return options.set_verify(value != 0);
    case GPUSORT_ADD_DEVICE: return options.add_device(small);
  }
  refuse_number("option");
}

}  // namespace

gpusort_status gpusort::status_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return fail(failure);
  } catch (const std::bad_alloc&) {
    return fail(GPUSORT_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& failure) {
    return fail(GPUSORT_INTERNAL, failure.what());
  } catch (...) {
    return fail(GPUSORT_INTERNAL, "a callback has thrown");
  }
}

const char* gpusort_last_error() { return last_error.data(); }

gpusort_status gpusort_layout_create(gpusort_format format, uint64_t record_size,
                                     gpusort_layout** layout) {
  using Preset = Layout::Preset;
  return guarded({layout}, [&] {
    *layout = new gpusort_layout{
        format,
        pick(format, {Layout::automatic(), Layout::fixed(record_size), Layout::lines(),
                      Layout::csv(), Layout::npy(), Layout::key_value(), Layout::lines('\0'),
                      Layout::preset(Preset::kBed), Layout::preset(Preset::kVcf),
                      Layout::preset(Preset::kGff), Layout::preset(Preset::kSam),
                      Layout::preset(Preset::kPairs), Layout::json_lines(), Layout::arrow()})};
  });
}

void gpusort_layout_destroy(gpusort_layout* layout) { delete layout; }

gpusort_status gpusort_layout_add_key(gpusort_layout* layout, const char* key) {
  return guarded({layout, key}, [&] {
    const bool is_lines =
        layout->format == GPUSORT_FORMAT_LINES || layout->format == GPUSORT_FORMAT_NUL_LINES;
    layout->layout = layout->format == GPUSORT_FORMAT_FIXED ? layout->layout.by(Key::parse(key))
                     : is_lines                             ? layout->layout.by(LineKey::parse(key))
                                                            : layout->layout.by(Column::parse(key));
  });
}

gpusort_status gpusort_layout_add_header_prefix(gpusort_layout* layout, const char* prefix) {
  return guarded({layout, prefix}, [&] { layout->layout = layout->layout.header_prefix(prefix); });
}

gpusort_status gpusort_layout_add_null(gpusort_layout* layout, const char* text) {
  return guarded({layout, text}, [&] { layout->layout = layout->layout.null(text); });
}

gpusort_status gpusort_layout_set_date_format(gpusort_layout* layout, const char* format) {
  return guarded({layout, format}, [&] { layout->layout = layout->layout.date_format(format); });
}

gpusort_status gpusort_layout_set_list(gpusort_layout* layout, const char* const* values,
                                       size_t count) {
  return guarded({layout, values}, [&] {
    if (std::find(values, values + count, nullptr) != values + count)
      throw_invalid_argument("a value of the list is null");
    layout->layout = layout->layout.list({values, values + count});
  });
}

gpusort_status gpusort_layout_set(gpusort_layout* layout, gpusort_layout_setting setting,
                                  uint64_t value) {
  return guarded({layout}, [&] { layout->layout = changed(layout->layout, setting, value); });
}

gpusort_status gpusort_options_create(gpusort_options** options) {
  return guarded({options},
                 [&] { *options = new gpusort_options{Options().set_speller(spell_for_c)}; });
}

void gpusort_options_destroy(gpusort_options* options) { delete options; }

gpusort_status gpusort_options_set(gpusort_options* options, gpusort_option option,
                                   uint64_t value) {
  return guarded({options}, [&] { change(options->options, option, value); });
}

gpusort_status gpusort_options_add_temp_dir(gpusort_options* options, const char* folder) {
  return guarded({options, folder}, [&] { options->options.add_temp_dir(folder); });
}

gpusort_status gpusort_options_set_resume_dir(gpusort_options* options, const char* folder) {
  return guarded({options, folder}, [&] { options->options.set_resume_dir(folder); });
}

gpusort_status gpusort_options_on_progress(gpusort_options* options,
                                           gpusort_progress_callback callback, void* context) {
  return guarded({options}, [&] {
    options->options.on_progress([=](const Progress& now) {
      const auto phase = static_cast<gpusort_phase>(now.phase);
      if (callback != nullptr &&
          callback(context, phase, now.bytes, now.total_bytes.value_or(0)) != 0)
        throw_cancelled();
    });
  });
}

gpusort_status gpusort_options_on_note(gpusort_options* options, gpusort_note_callback callback,
                                       void* context) {
  return guarded({options}, [&] {
    options->options.on_note([=](const std::string& note) {
      if (callback != nullptr) callback(context, note.c_str());
    });
  });
}
