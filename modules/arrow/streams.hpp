// The files that Arrow's library reads and writes.
#pragma once

#include <arrow/buffer.h>
#include <arrow/util/future.h>

#include "objects.hpp"

namespace gpusort::module_abi {

/// Reads on the caller's thread. A thread of Arrow's own could still hold a buffer after its pool
/// has gone.
class SynchronousFile final : public arrow::io::RandomAccessFile {
 public:
  using Buffer = std::shared_ptr<arrow::Buffer>;

  explicit SynchronousFile(InputFile file) : file_(std::move(file)) {}

  arrow::Future<Buffer> ReadAsync(const arrow::io::IOContext& /*context*/, std::int64_t offset,
                                  std::int64_t size, bool may_be_short) override {
    return ReadAt(offset, size, may_be_short);
  }
  arrow::Result<Buffer> ReadAt(std::int64_t offset, std::int64_t size, bool may_be_short) override {
    return file_->ReadAt(offset, size, may_be_short);
  }
  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, bool may_be_short,
                                     void* target) override {
    return file_->ReadAt(offset, size, may_be_short, target);
  }
  arrow::Result<Buffer> Read(std::int64_t size) override { return file_->Read(size); }
  arrow::Result<std::int64_t> Read(std::int64_t size, void* target) override {
    return file_->Read(size, target);
  }
  arrow::Result<std::int64_t> GetSize() override { return file_->GetSize(); }
  arrow::Status Seek(std::int64_t offset) override { return file_->Seek(offset); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return file_->Tell(); }
  arrow::Status Close() override { return file_->Close(); }
  [[nodiscard]] bool closed() const override { return file_->closed(); }

 private:
  const InputFile file_;
};

class CallersStream final : public arrow::io::OutputStream {
 public:
  explicit CallersStream(const Writing& writing) : append_(writing.append), file_(writing.file) {}

  arrow::Status Write(const void* bytes, std::int64_t size) override {
    size_ += size;
    return append_(file_, bytes, size) ? arrow::Status::OK() : arrow::Status::IOError("unwritten");
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  const decltype(Writing::append) append_;
  void* const file_;
  std::int64_t size_ = 0;
};

}  // namespace gpusort::module_abi
