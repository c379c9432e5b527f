#include <arrow/ipc/reader.h>

#include <algorithm>
#include <functional>
#include <mutex>

#include "objects.hpp"

namespace gpusort::module_abi {
namespace {

constexpr std::int64_t kMinGroupBytes = 4 << 20;
/// How far a batch is assumed to grow as it is read, since its compression shows only then.
constexpr std::int64_t kAssumedGrowth = 5;

using NextBatch = std::function<std::shared_ptr<arrow::RecordBatch>()>;

arrow::ipc::IpcReadOptions read_options(Context& context) {
  return {.memory_pool = &context.pool, .use_threads = false};
}

class IpcCursor final : public Cursor {
 public:
  IpcCursor(NextBatch read, int column) : read_(std::move(read)), column_(column) {}

  std::shared_ptr<arrow::RecordBatch> next() override {
    std::shared_ptr<arrow::RecordBatch> batch = read_();
    if (!batch) return nullptr;
    if (column_ != Reading::kAllColumns) batch = value_of(batch->SelectColumns({column_}));
    check(batch->ValidateFull());  // The file's offsets and indices are used as they are.
    return batch;
  }

 private:
  const NextBatch read_;
  const int column_;
};

class IpcFileReader final : public Reader {
 public:
  IpcFileReader(Context& context, const InputFile& file)
      : file_(value_of(arrow::ipc::RecordBatchFileReader::Open(file, read_options(context)))) {
    const std::int64_t batches = file_->num_record_batches();
    const std::int64_t each = value_of(file->GetSize()) / std::max<std::int64_t>(batches, 1);
    group_batches_ = kMinGroupBytes / (each + 1) + 1;
    schema = file_->schema();
    facts = {Kind::kArrowFile,
             static_cast<std::uint64_t>((batches + group_batches_ - 1) / group_batches_), 0,
             static_cast<std::uint64_t>(each * kAssumedGrowth), static_cast<std::uint64_t>(each)};
  }

  std::unique_ptr<Cursor> start(const Reading& reading) override {
    const std::int64_t first = static_cast<std::int64_t>(reading.group) * group_batches_;
    const auto end = std::min<std::int64_t>(first + group_batches_, file_->num_record_batches());
    return std::make_unique<IpcCursor>(
        [this, end, next = first]() mutable {
          return next < end ? read(static_cast<int>(next++)) : nullptr;
        },
        reading.column);
  }

 private:
  std::shared_ptr<arrow::RecordBatch> read(int number) {
    // The first read loads the dictionaries, and no other may run beside it.
    std::unique_lock lock(first_read_);
    if (has_read_) lock.unlock();
    std::shared_ptr<arrow::RecordBatch> batch = value_of(file_->ReadRecordBatch(number));
    if (lock) has_read_ = true;
    return batch;
  }

  const std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::int64_t group_batches_ = 1;
  std::mutex first_read_;
  bool has_read_ = false;
};

class IpcStreamReader final : public Reader {
 public:
  IpcStreamReader(Context& context, InputFile file) : context_(context), file_(std::move(file)) {
    const std::int64_t size = value_of(file_->GetSize());
    // Arrow takes a stream that was cut between two batches for whole.
    constexpr std::string_view kEndMark("\xFF\xFF\xFF\xFF\0\0\0\0", 8);
    const std::int64_t tail = std::min(size, std::ssize(kEndMark));
    if (value_of(file_->ReadAt(size - tail, tail))->ToString() != kEndMark)
      throw std::invalid_argument("it lacks the mark that ends an Arrow stream");
    const auto stream = from_start();
    const auto batches = batches_of(stream);
    schema = batches->schema();
    std::ignore = value_of(batches->Next());
    facts = {Kind::kArrowStream, 1, 0,
             static_cast<std::uint64_t>(value_of(stream->Tell()) * kAssumedGrowth)};
  }

  std::unique_ptr<Cursor> start(const Reading& reading) override {
    const auto stream = from_start();
    return std::make_unique<IpcCursor>(
        [this, stream, batches = batches_of(stream)] {
          std::shared_ptr<arrow::RecordBatch> batch = value_of(batches->Next());
          if (!batch && value_of(stream->Tell()) != value_of(file_->GetSize()))
            throw std::invalid_argument("more data follows the end of its Arrow stream");
          return batch;
        },
        reading.column);
  }

 private:
  [[nodiscard]] std::shared_ptr<arrow::io::InputStream> from_start() const {
    return value_of(arrow::io::RandomAccessFile::GetStream(file_, 0, value_of(file_->GetSize())));
  }

  [[nodiscard]] std::shared_ptr<arrow::RecordBatchReader> batches_of(
      const std::shared_ptr<arrow::io::InputStream>& stream) const {
    return value_of(arrow::ipc::RecordBatchStreamReader::Open(stream, read_options(context_)));
  }

  Context& context_;
  const InputFile file_;
};

}  // namespace

std::unique_ptr<Reader> open_ipc(Context& context, InputFile file, Kind kind) {
  if (kind == Kind::kArrowFile) return std::make_unique<IpcFileReader>(context, file);
  return std::make_unique<IpcStreamReader>(context, std::move(file));
}

}  // namespace gpusort::module_abi
