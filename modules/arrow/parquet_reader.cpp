#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/parallel.h>
#include <parquet/arrow/reader.h>

#include <algorithm>

#include "int96.hpp"

namespace gpusort::module_abi {
namespace {

constexpr std::int64_t kReadBufferBytes = 32 << 10;

std::unique_ptr<parquet::ParquetFileReader> open_pages(
    Context& context, const InputFile& file, std::shared_ptr<parquet::FileMetaData> footer) {
  parquet::ReaderProperties properties(&context.pool);
  properties.enable_buffered_stream();  // Otherwise whole column chunks are held.
  properties.set_buffer_size(kReadBufferBytes);
  properties.set_page_checksum_verification(true);
  return parquet::ParquetFileReader::Open(file, properties, std::move(footer));
}

std::unique_ptr<parquet::arrow::FileReader> open_columns(
    Context& context, std::unique_ptr<parquet::ParquetFileReader> pages) {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_arrow_extensions_enabled(true);
  properties.set_coerce_int96_timestamp_unit(context.int96_unit.value_or(arrow::TimeUnit::NANO));
  return value_of(parquet::arrow::FileReader::Make(&context.pool, std::move(pages), properties));
}

/// A cursor holds a page of each column, compressed and not, and the column's dictionary.
Facts facts_of(const parquet::FileMetaData& footer) {
  // parquet-cpp and parquet-mr end pages and dictionaries at 1 MiB, but check the size only once in
  // kValuesPerLook values. Other writers may store a column chunk as one page.
  const bool has_small_pages = footer.created_by().starts_with("parquet-cpp") ||
                               footer.created_by().starts_with("parquet-mr");
  constexpr std::uint64_t kSmallPagesBytes = 4 << 20;
  constexpr std::uint64_t kValuesPerLook = 1024;
  Facts facts{Kind::kParquet, static_cast<std::uint64_t>(footer.num_row_groups())};
  for (int number = 0; number < footer.num_row_groups(); ++number) {
    const auto group = footer.RowGroup(number);
    std::uint64_t bytes = 0;
    for (int leaf = 0; leaf < group->num_columns(); ++leaf) {
      const auto chunk = group->ColumnChunk(leaf);
      const std::uint64_t size = chunk->total_uncompressed_size();
      const std::uint64_t whole = size + chunk->total_compressed_size();
      const std::uint64_t look =
          whole / std::max<std::int64_t>(chunk->num_values(), 1) * kValuesPerLook;
      bytes += kReadBufferBytes +
               (has_small_pages ? std::min(whole, kSmallPagesBytes + 2 * look) : whole);
      facts.chunk_bytes = std::max(facts.chunk_bytes, size);
    }
    facts.working_bytes = std::max(facts.working_bytes, bytes);
    facts.rows += group->num_rows();
  }
  return facts;
}

/// Reads the columns of a file with one row group side by side. A few bytes in the file may stand
/// for very many, so batches start small, and grow as their sizes allow.
class ParquetCursor final : public Cursor {
 public:
  ParquetCursor(Context& context, std::unique_ptr<parquet::arrow::FileReader> file,
                std::shared_ptr<arrow::Schema> schema, const Reading& reading)
      : threads_(reading.uses_threads ? context.threads.get() : nullptr),
        file_(std::move(file)),
        schema_(std::move(schema)),
        batch_bytes_(static_cast<std::int64_t>(reading.batch_bytes)) {
    const auto group = file_->parquet_reader()->metadata()->RowGroup(0);
    rows_left_ = group->num_rows();
    most_rows_ = std::min(rows_for(rows_left_, group->total_byte_size()), kMaxRows);
    rows_ = std::min(most_rows_, kFirstRows);
    const bool reads_all = reading.column == Reading::kAllColumns;
    if (!reads_all) schema_ = arrow::schema({schema_->field(reading.column)});
    for (int i = 0; i < schema_->num_fields(); ++i)
      check(file_->GetColumn(reads_all ? i : reading.column, &columns_.emplace_back()));
  }

  std::shared_ptr<arrow::RecordBatch> next() override {
    if (batches_) {
      if (auto batch = value_of(batches_->Next())) return batch;
    }
    batches_.reset();
    if (rows_left_ <= 0) return nullptr;
    batches_ = std::make_unique<arrow::TableBatchReader>(read_rows());
    return next();
  }

 private:
  static constexpr std::int64_t kFirstRows = 16;
  static constexpr std::int64_t kMaxRows = 1 << 16;
  static constexpr std::int64_t kGrowth = 8;

  /// How many rows make a batch, if `rows` take `bytes`.
  [[nodiscard]] std::int64_t rows_for(std::int64_t rows, std::int64_t bytes) const {
    const std::int64_t each = bytes / std::max<std::int64_t>(rows, 1);
    return batch_bytes_ / std::max<std::int64_t>(each, 1) + 1;
  }

  std::shared_ptr<arrow::Table> read_rows() {
    const std::int64_t rows = std::min(rows_, rows_left_);
    arrow::ChunkedArrayVector columns(columns_.size());
    check(arrow::internal::OptionalParallelFor(
        threads_ != nullptr, static_cast<int>(columns.size()),
        [&](int i) { return columns_[i]->NextBatch(rows, &columns[i]); }, threads_));
    std::int64_t bytes = 0;
    for (const auto& column : columns) {
      if (column->length() != rows) throw std::invalid_argument("a column ends before its rows do");
      bytes += bytes_without_dictionaries(*column);
    }
    rows_left_ -= rows;
    rows_ = std::min({rows_for(rows, bytes), rows * kGrowth, most_rows_});
    auto table = arrow::Table::Make(schema_, std::move(columns), rows);
    check(table->Validate());
    return table;
  }

  static std::int64_t bytes_without_dictionaries(const arrow::ChunkedArray& column) {
    return column.type()->id() == arrow::Type::DICTIONARY ? column.length() * 8
                                                          : arrow::util::TotalBufferSize(column);
  }

  arrow::internal::Executor* const threads_;
  const std::unique_ptr<parquet::arrow::FileReader> file_;
  std::shared_ptr<arrow::Schema> schema_;
  const std::int64_t batch_bytes_;
  std::int64_t rows_left_ = 0;
  std::int64_t most_rows_ = 0;
  std::int64_t rows_ = 0;  // Of the next batch.
  std::vector<std::unique_ptr<parquet::arrow::ColumnReader>> columns_;
  std::unique_ptr<arrow::TableBatchReader> batches_;  // A column may come in several chunks.
};

class ParquetReader final : public Reader {
 public:
  ParquetReader(Context& context, InputFile file) : context_(context), file_(std::move(file)) {
    auto pages = open_pages(context_, file_, nullptr);
    footer = pages->metadata();
    if (!context_.int96_unit) {
      if (const auto unit = choose_int96_unit(*pages)) context_.int96_unit = unit;
    }
    check(open_columns(context_, std::move(pages))->GetSchema(&schema));
    facts = facts_of(*footer);
    if (facts.rows != static_cast<std::uint64_t>(footer->num_rows()))
      throw std::invalid_argument("its row groups do not have the rows that its footer states");
  }

  std::unique_ptr<Cursor> start(const Reading& reading) override {
    auto pages = open_pages(context_, file_, footer->Subset({static_cast<int>(reading.group)}));
    if (context_.int96_unit) require_int96_unit(*pages, *context_.int96_unit);
    return std::make_unique<ParquetCursor>(context_, open_columns(context_, std::move(pages)),
                                           schema, reading);
  }

 private:
  Context& context_;
  const InputFile file_;
};

}  // namespace

std::unique_ptr<Reader> open_parquet(Context& context, InputFile file) {
  return std::make_unique<ParquetReader>(context, std::move(file));
}

}  // namespace gpusort::module_abi
