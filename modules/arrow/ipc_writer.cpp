#include <arrow/ipc/writer.h>
#include <arrow/util/compression.h>

#include "objects.hpp"

namespace gpusort::module_abi {
namespace {

class IpcWriter final : public Writer {
 public:
  IpcWriter(Context& context, const Output& output) {
    arrow::ipc::IpcWriteOptions options{
        .allow_64bit = true, .memory_pool = &context.pool, .use_threads = false};
    const auto codec = output.codec.value_or(arrow::Compression::UNCOMPRESSED);
    if (codec == arrow::Compression::GZIP)
      throw std::invalid_argument("Arrow files are compressed by zstd or lz4, and not by gzip");
    if (codec != arrow::Compression::UNCOMPRESSED)
      options.codec = value_of(arrow::util::Codec::Create(codec, output.level));
    file_ = value_of(output.writing.kind == Kind::kArrowFile
                         ? arrow::ipc::MakeFileWriter(output.stream, output.schema, options)
                         : arrow::ipc::MakeStreamWriter(output.stream, output.schema, options));
  }

  void write(const arrow::RecordBatch& batch) override { check(file_->WriteRecordBatch(batch)); }
  void finish() override { check(file_->Close()); }

 private:
  std::shared_ptr<arrow::ipc::RecordBatchWriter> file_;
};

}  // namespace

std::unique_ptr<Writer> create_ipc(Context& context, const Output& output) {
  return std::make_unique<IpcWriter>(context, output);
}

}  // namespace gpusort::module_abi
