// The module's boundary: from plain data and numbers to objects and exceptions.
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/scalar.h>
#include <arrow/util/compression.h>
#include <arrow/util/io_util.h>
#include <fcntl.h>

#include <cerrno>

#include "streams.hpp"

namespace gpusort::module_abi {
namespace {

thread_local std::string last_text;

template <class Work>
int attempt(const Work& work) noexcept {
  try {
    work();
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  } catch (const std::exception& failure) {
    const auto* known = dynamic_cast<const parquet::ParquetStatusException*>(&failure);
    last_text = known != nullptr ? known->status().message() : failure.what();
    // On its way up through Parquet's code, a status may become text.
    if (std::string_view(failure.what()).find("Out of memory") != std::string_view::npos)
      return ENOMEM;
    return known != nullptr && arrow::internal::ErrnoFromStatus(known->status()) != 0 ? EIO
                                                                                      : EINVAL;
  }
}

std::unique_ptr<Reader> open_reader(Context& context, int descriptor) {
  const int own = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (own < 0) check(arrow::internal::IOErrorFromErrno(errno, "cannot open it"));
  const InputFile file = std::make_shared<SynchronousFile>(
      value_of(arrow::io::ReadableFile::Open(own, &context.pool)));
  const std::string magic = value_of(file->ReadAt(0, 4))->ToString();
  if (magic == "PAR1") return open_parquet(context, file);
  if (magic == "ARRO") return open_ipc(context, file, Kind::kArrowFile);
  if (magic == "\xFF\xFF\xFF\xFF") return open_ipc(context, file, Kind::kArrowStream);
  throw std::invalid_argument("it starts as neither Parquet nor Arrow does");
}

std::unique_ptr<Writer> create_writer(Context& context, const Writing& writing) {
  Output output{
      .writing = writing,
      .stream = std::make_shared<CallersStream>(writing),
      .schema = value_of(arrow::ImportSchema(writing.schema)),
      .stated_schema = value_of(arrow::ImportSchema(writing.stated_schema)),
      .level = writing.level != 0 ? writing.level : arrow::util::kUseDefaultCompressionLevel};
  if (writing.codec != nullptr) {
    const std::string name = writing.codec;
    const char* lz4 = writing.kind == Kind::kParquet ? "lz4_raw" : "lz4";
    output.codec = value_of(arrow::util::Codec::GetCompressionType(name == "none"  ? "uncompressed"
                                                                   : name == "LZ4" ? lz4
                                                                                   : name));
  }
  std::unique_ptr<Writer> writer = writing.kind == Kind::kParquet ? create_parquet(context, output)
                                                                  : create_ipc(context, output);
  writer->schema = output.schema;
  return writer;
}

std::string text_of(const arrow::Scalar& value) {
  if (!value.is_valid) return "null";
  if (const auto* index = dynamic_cast<const arrow::DictionaryScalar*>(&value))
    return text_of(*value_of(index->GetEncodedValue()));
  if (const auto* extension = dynamic_cast<const arrow::ExtensionScalar*>(&value))
    return text_of(*extension->value);
  const auto* bytes = dynamic_cast<const arrow::BaseBinaryScalar*>(&value);
  return bytes != nullptr ? std::string(bytes->view()) : value.ToString();
}

template <class Derived>
Derived& as(Object* object) {
  return static_cast<Derived&>(*object);
}

const char* unordered_leaf(Object* reader, std::int32_t leaf) {
  const auto& footer = as<Reader>(reader).footer;
  if (!footer || leaf >= footer->num_columns()) return nullptr;
  const parquet::ColumnDescriptor& column = *footer->schema()->Column(leaf);
  const parquet::LogicalType& type = *column.logical_type();
  return type.is_interval() || type.is_geometry() || type.is_geography() ? column.name().c_str()
                                                                         : nullptr;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Calls gpusort_arrow_calls_1;

const Calls gpusort_arrow_calls_1{
    .last_error = [] { return last_text.c_str(); },
    .destroy = [](Object* object) { delete object; },
    .make_context =
        [](std::uint32_t threads, Object** made) {
          return attempt([&] {
            auto context = std::make_unique<Context>();
            if (threads > 1)
              context->threads =
                  value_of(arrow::internal::ThreadPool::Make(static_cast<int>(threads)));
            *made = context.release();
          });
        },
    .limit_memory =
        [](Object* context, std::uint64_t bytes) {
          as<Context>(context).pool.limit(static_cast<std::int64_t>(bytes));
        },
    .open =
        [](Object* context, int descriptor, Object** made, Facts* facts, ArrowSchema* schema) {
          return attempt([&] {
            std::unique_ptr<Reader> reader = open_reader(as<Context>(context), descriptor);
            check(arrow::ExportSchema(*reader->schema, schema));
            *facts = reader->facts;
            *made = reader.release();
          });
        },
    .unordered_leaf = unordered_leaf,
    .start =
        [](Object* reader, const Reading* reading, Object** made) {
          return attempt([&] { *made = as<Reader>(reader).start(*reading).release(); });
        },
    .next =
        [](Object* cursor, ArrowArray* exported) {
          return attempt([&] {
            if (const auto batch = as<Cursor>(cursor).next())
              check(arrow::ExportRecordBatch(*batch, exported));
          });
        },
    .create =
        [](Object* context, const Writing* writing, Object** made) {
          return attempt([&] { *made = create_writer(as<Context>(context), *writing).release(); });
        },
    .write =
        [](Object* object, ArrowArray* batch) {
          auto& writer = as<Writer>(object);
          return attempt(
              [&] { writer.write(*value_of(arrow::ImportRecordBatch(batch, writer.schema))); });
        },
    .end_group = [](Object* writer) { return attempt([&] { as<Writer>(writer).end_group(); }); },
    .finish = [](Object* writer) { return attempt([&] { as<Writer>(writer).finish(); }); },
    .spell =
        [](ArrowSchema* schema, ArrowArray* array, const char** text, std::uint64_t* size) {
          return attempt([&] {
            last_text =
                text_of(*value_of(value_of(arrow::ImportArray(array, schema))->GetScalar(0)));
            *text = last_text.data();
            *size = last_text.size();
          });
        }};

}  // namespace gpusort::module_abi
