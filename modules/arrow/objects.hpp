// What the module's calls work on. Failures are exceptions, which calls.cpp turns into numbers.
#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/thread_pool.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>

#include <atomic>
#include <memory>
#include <optional>

#include "table/module_abi.hpp"

namespace gpusort::module_abi {

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw parquet::ParquetStatusException(status);
}

template <class T>
T value_of(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

struct Object {
  virtual ~Object() = default;
};

class LimitedPool final : public arrow::ProxyMemoryPool {
 public:
  LimitedPool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  void limit(std::int64_t bytes) { limit_ = bytes; }

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    ARROW_RETURN_NOT_OK(admit(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** memory) override {
    ARROW_RETURN_NOT_OK(admit(size - old_size));
    return ProxyMemoryPool::Reallocate(old_size, size, alignment, memory);
  }

 private:
  [[nodiscard]] arrow::Status admit(std::int64_t more) const {
    return more <= limit_ - bytes_allocated() ? arrow::Status::OK()
                                              : arrow::Status::OutOfMemory("over the limit");
  }

  std::atomic<std::int64_t> limit_ = 0;
};

/// What the files of one sort share.
struct Context final : Object {
  LimitedPool pool;
  std::shared_ptr<arrow::internal::ThreadPool> threads;  ///< Null if the caller has only one.
  /// The unit in which INT96 timestamps are read. The first file that has any decides it.
  std::optional<arrow::TimeUnit::type> int96_unit;
};

struct Cursor : Object {
  /// Returns null at the end.
  [[nodiscard]] virtual std::shared_ptr<arrow::RecordBatch> next() = 0;
};

struct Reader : Object {
  [[nodiscard]] virtual std::unique_ptr<Cursor> start(const Reading& reading) = 0;

  Facts facts;
  std::shared_ptr<arrow::Schema> schema;
  std::shared_ptr<parquet::FileMetaData> footer;  ///< Null unless it reads Parquet.
};

struct Writer : Object {
  virtual void write(const arrow::RecordBatch& batch) = 0;
  virtual void end_group() {}
  virtual void finish() = 0;

  std::shared_ptr<arrow::Schema> schema;
};

using InputFile = std::shared_ptr<arrow::io::RandomAccessFile>;

[[nodiscard]] std::unique_ptr<Reader> open_parquet(Context& context, InputFile file);
[[nodiscard]] std::unique_ptr<Reader> open_ipc(Context& context, InputFile file, Kind kind);

/// A `Writing` in Arrow's types.
struct Output {
  const Writing& writing;
  std::shared_ptr<arrow::io::OutputStream> stream;
  std::shared_ptr<arrow::Schema> schema;
  std::shared_ptr<arrow::Schema> stated_schema;
  std::optional<arrow::Compression::type> codec;
  int level = 0;
};

[[nodiscard]] std::unique_ptr<Writer> create_parquet(Context& context, const Output& output);
[[nodiscard]] std::unique_ptr<Writer> create_ipc(Context& context, const Output& output);

}  // namespace gpusort::module_abi
