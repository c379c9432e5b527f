#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "input/inputs.hpp"
#include "layout/layout_compiler.hpp"
#include "plan/table_plan.hpp"
#include "run/marks.hpp"
#include "table/path_columns.hpp"
#include "table/row_encoder.hpp"
#include "table/table_files.hpp"
#include "table/table_key.hpp"

namespace gpusort {

/// The kind of table that the suffix of `path` asks for, if any. `usual` decides between Arrow's
/// two.
[[nodiscard]] std::optional<TableKind> table_kind_of(std::string_view path, TableKind usual);

/// The Parquet or Arrow files that are the inputs of a sort. Their rows become key-value records.
///
/// The size of those records is not known before they are made. So in an InputMark, each row group
/// counts as kGroupSpan bytes.
class Tables {
 public:
  static constexpr u64 kGroupSpan = u64{1} << 40;

  /// Reads the footers of all inputs. Throws unless they are one table that can be written to
  /// `output`. The references must outlive it.
  Tables(Inputs& inputs, const LayoutCompiler& layout, const std::string& output,
         const Budget& budget);

  [[nodiscard]] const TablePlan& plan() const { return plan_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }
  /// The first records.
  [[nodiscard]] Bytes head() const { return head_; }
  /// The estimated size of all records.
  [[nodiscard]] u64 guessed_bytes() const { return guessed_bytes_; }
  /// A hash of all that the records depend on, apart from the layout and the files' content.
  [[nodiscard]] u64 fingerprint() const { return fingerprint_; }
  [[nodiscard]] std::vector<Forecast::Detail> details() const;

  /// See PathColumns.
  [[nodiscard]] const std::string& unused_folder() const { return paths_->unused_folder(); }

  [[nodiscard]] u64 groups(std::size_t input) const { return groups_[input]; }
  /// How far into the files of all inputs `mark` lies, if each one's groups have one size.
  [[nodiscard]] u64 stored_offset(const InputMark& mark) const;
  /// The start of the group that is nearest to that `offset` in the file of an input.
  [[nodiscard]] InputMark boundary_near(std::size_t input, u64 offset) const;

  /// One thread at a time.
  [[nodiscard]] std::unique_ptr<TableFile> open(std::size_t input) const;
  /// Throws if the file of an input has changed.
  void require_unchanged(std::size_t input) const { inputs_.at(input).require_unchanged(); }
  /// Gives the records of a group to `take`, some whole ones at a time, while that returns true.
  /// `file` is an input or, if it lacks none of the columns, an output. Thread-safe.
  void read(const TableFile& file, u64 group, ThreadPool& pool,
            const std::function<bool(const EncodedRows&)>& take, StageClock* clock = nullptr) const;

  [[nodiscard]] const TableModule& module() const { return module_; }
  [[nodiscard]] const TableFile& model() const { return *model_; }
  [[nodiscard]] const TableStyle& style() const { return style_; }
  /// As Format::key_values.
  [[nodiscard]] std::vector<std::string> key_values(Bytes record) const;

 private:
  void survey();
  /// Collects the dictionaries of `file` that all arrays of the result will share.
  void collect_dictionaries(const TableFile& file);
  /// Reads the first records, and plans by their size.
  void sample();
  /// Throws for a key that Arrow takes for bytes, though Parquet says that it has no order.
  void check_order(const std::vector<TableKey>& keys) const;
  void settle_style(const std::string& output);

  Inputs& inputs_;
  const LayoutCompiler& layout_;
  const Budget budget_;
  TableModule module_;
  TablePlan plan_;
  std::unique_ptr<TableFile> model_;  // The first input.
  TableStyle style_;
  std::unique_ptr<PathColumns> paths_;
  std::vector<u32> groups_;
  std::vector<u64> offsets_;  // Where each input's file starts among all, and where the last ends.
  std::vector<u8> head_;
  u64 rows_ = 0;
  u64 uncounted_bytes_ = 0;  // Of the files that do not state their rows.
  TableNeeds needs_;
  u64 dictionary_bytes_ = 0;
  u64 guessed_bytes_ = 0;
  u64 fingerprint_ = 0;
};

}  // namespace gpusort
