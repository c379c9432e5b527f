// The calls of libgpusort-arrow.so, which reads and writes Parquet and Arrow files. Only plain data
// crosses this boundary, since the module may have another C++ runtime than the library.
#pragma once

#include <cstdint>

struct ArrowArray;
struct ArrowSchema;

namespace gpusort::module_abi {

inline constexpr const char* kFileName = "libgpusort-arrow.so";
/// A `const Calls`. Any change in this file needs a new name for it.
inline constexpr const char* kSymbol = "gpusort_arrow_calls_1";

enum class Kind : std::int32_t { kParquet, kArrowFile, kArrowStream };

/// A context, a reader, a cursor or a writer. Each must outlive those that were made from it.
struct Object;

struct Facts {
  Kind kind = Kind::kParquet;
  /// A group is a row group of Parquet, or some batches of Arrow. Each can be read by itself.
  std::uint64_t groups = 0;
  std::uint64_t rows = 0;           ///< 0 if the file does not state them.
  std::uint64_t working_bytes = 0;  ///< An estimate of the most that one cursor holds.
  std::uint64_t chunk_bytes = 0;    ///< Likewise of the largest column of a group.
};

struct Reading {
  static constexpr std::int32_t kAllColumns = -1;

  std::uint64_t group = 0;
  std::uint64_t batch_bytes = 0;  ///< The size to aim for.
  std::int32_t column = kAllColumns;
  bool uses_threads = false;  ///< Whether columns are decoded at once.
};

struct SortingColumn {
  std::int32_t leaf = 0;
  bool descending = false;
  bool nulls_first = false;
};

struct Writing {
  Kind kind = Kind::kParquet;
  /// The reader of the first input, whose codecs and annotations the output takes over.
  const Object* model = nullptr;
  ArrowSchema* schema = nullptr;         ///< Of the arrays. The call releases both schemas.
  ArrowSchema* stated_schema = nullptr;  ///< What Arrow's readers are to make of a Parquet file.
  const char* codec = nullptr;           ///< "none", "zstd", "gzip" or "LZ4". Null is the model's.
  std::int32_t level = 0;                ///< 0 is the codec's usual one.
  const SortingColumn* sorting = nullptr;
  std::uint64_t sorting_count = 0;
  /// Appends to the file, and returns whether it could.
  bool (*append)(void* file, const void* bytes, std::uint64_t size) = nullptr;
  void* file = nullptr;
};

/// Those that return a number give 0, or else ENOMEM, EIO, or EINVAL for what is wrong with the
/// data. A reader is thread-safe.
struct Calls {
  /// The reason for this thread's last failure.
  const char* (*last_error)();
  void (*destroy)(Object* object);

  int (*make_context)(std::uint32_t threads, Object** context);
  /// Caps the buffers of all objects of the context.
  void (*limit_memory)(Object* context, std::uint64_t bytes);

  /// `descriptor` stays the caller's.
  int (*open)(Object* context, int descriptor, Object** reader, Facts* facts, ArrowSchema* schema);
  /// The name of a leaf column whose bytes are not in the order of its values, or else null.
  const char* (*unordered_leaf)(Object* reader, std::int32_t leaf);
  int (*start)(Object* reader, const Reading* reading, Object** cursor);
  /// After the last batch, it yields an array that is released.
  int (*next)(Object* cursor, ArrowArray* batch);

  int (*create)(Object* context, const Writing* writing, Object** writer);
  /// It releases `batch`.
  int (*write)(Object* writer, ArrowArray* batch);
  int (*end_group)(Object* writer);
  int (*finish)(Object* writer);

  /// Spells the first value of `array`, and releases both arguments. The text lasts until this
  /// thread's next call.
  int (*spell)(ArrowSchema* schema, ArrowArray* array, const char** text, std::uint64_t* size);
};

}  // namespace gpusort::module_abi
