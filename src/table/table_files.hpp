// Parquet and Arrow files, through the module that has Apache Arrow's library.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "base/stage_clock.hpp"
#include "io/file.hpp"
#include "table/array_view.hpp"
#include "table/module_abi.hpp"

namespace gpusort {

using TableKind = module_abi::Kind;

/// Such as "Parquet".
[[nodiscard]] const char* name_of(TableKind kind);

using ModuleObject = std::unique_ptr<module_abi::Object, void (*)(module_abi::Object*)>;

/// The module, with the threads and the memory that it has for one sort. It must outlive its files.
class TableModule {
 public:
  /// Throws if the module does not load, and then names `wanted_for`.
  TableModule(unsigned threads, const std::string& wanted_for);

  void limit_memory(u64 bytes);
  /// Spells the first value of `array`.
  [[nodiscard]] std::string spell(const Field& field, Owned<ArrowArray> array) const;

 private:
  friend class TableFile;
  friend class TableWriter;

  /// Throws unless `code` is 0. The module has tried to `action` the file `name`.
  void check(int code, const std::string& name, const char* action) const;

  const module_abi::Calls& calls_;
  ModuleObject context_;
  u64 limit_ = 0;
};

/// A file to read. Thread-safe.
class TableFile {
 public:
  /// It takes a descriptor of its own.
  TableFile(const TableModule& module, const File& file);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const module_abi::Facts& facts() const { return facts_; }
  [[nodiscard]] const Field& root() const { return root_; }

  /// See module_abi::Calls.
  [[nodiscard]] const char* unordered_leaf(int leaf) const {
    return module_.calls_.unordered_leaf(reader_.get(), leaf);
  }

  /// Shows each batch of a group to `see`, while that returns true.
  void read(const module_abi::Reading& reading, const std::function<bool(ArrowArray&)>& see,
            StageClock* clock = nullptr) const;

 private:
  friend class TableWriter;

  const TableModule& module_;
  const std::string name_;
  ModuleObject reader_;
  module_abi::Facts facts_;
  Field root_;
};

/// How the files of a result are written.
struct TableStyle {
  TableKind kind = TableKind::kParquet;
  Field root;         ///< Of the arrays that the writer takes.
  Field stated_root;  ///< What they stand for.
  const char* codec = nullptr;
  int level = 0;
  std::vector<module_abi::SortingColumn> sorting;
};

/// A file to write. One thread at a time.
class TableWriter {
 public:
  /// `append` takes the bytes of the file `name`.
  TableWriter(const TableFile& model, const TableStyle& style, std::string name,
              std::function<void(Bytes)> append);
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  /// An unfinished file gets no footer, so that no reader takes it for whole.
  ~TableWriter() { is_abandoned_ = true; }

  void write(Owned<ArrowArray> batch);
  void end_group();
  void finish();

 private:
  static bool try_append(void* self, const void* bytes, std::uint64_t size) noexcept;
  void check(int code);

  const TableModule& module_;
  const std::string name_;
  const std::function<void(Bytes)> append_;
  std::exception_ptr failure_;  // Of `append_`.
  bool is_abandoned_ = false;
  ModuleObject writer_;
};

}  // namespace gpusort
