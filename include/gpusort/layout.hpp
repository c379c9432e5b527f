#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/column.hpp"
#include "gpusort/key.hpp"
#include "gpusort/line_key.hpp"

namespace gpusort {

enum class Compression { kAuto, kNone, kZstd, kGzip, kXz, kBzip2, kLz4 };

/// What the records are, and which of them come out in what order. Equal keys keep their input
/// order, so a layout and an input determine the output's every byte.
///
/// Each modifier returns a changed copy. A layout that makes no sense is refused when it is used.
class Layout {
 public:
  enum class Format { kAuto, kFixed, kLines, kCsv, kNpy, kKeyValue, kGenome, kJsonLines, kArrow };
  enum class Preset { kBed, kVcf, kGff, kSam, kPairs };

  /// Detects the format. The first match wins: `npy()` or `arrow()` if the input is such a file;
  /// `json_lines()` if there is a Column and a file's first line is a JSON object; `csv()` if there
  /// is a Column; `lines()` if a modifier only makes sense for lines; `sort_benchmark()` if the
  /// first 64 KiB look binary; `lines()`.
  static Layout automatic() { return {Format::kAuto, 0}; }
  /// Records of 1 byte to 16 MiB. Without `by`, the whole record is the key.
  static Layout fixed(std::uint64_t record_size) { return {Format::kFixed, record_size}; }
  /// A plain array: one value is one record.
  static Layout array(const Key& value) { return fixed(value.size()).by(value); }
  /// Records of 100 bytes, of which the first 10 are the key.
  static Layout sort_benchmark() { return fixed(100).by(Key::bytes(0, 10)); }
  /// Lines of any length, in byte order. A last line without `terminator` gets one.
  static Layout lines(char terminator = '\n') {
    return Layout(Format::kLines, 0).with(&Layout::terminator_, terminator);
  }

  /// Rows of CSV or TSV, which keep their bytes. The delimiter, the header and the spelling of
  /// numbers and dates are found in the first 1 MiB. Without `by`, all columns are the key.
  static Layout csv() { return {Format::kCsv, 0}; }
  /// One JSON value on each line. Lines keep their bytes, and blank ones are dropped. A Column's
  /// name is a path, such as user.tags[0]. Without `by`, the whole value is the key.
  static Layout json_lines() { return {Format::kJsonLines, 0}; }
  /// The values or rows of a NumPy `.npy` file. Without `by`, all columns or fields are the key.
  static Layout npy() { return {Format::kNpy, 0}; }

  /// A genome file, by sequence and position. Sequences follow `list`, or else the header's
  /// ##contig or @SQ lines, or else byte order. The header of SAM and of pairs then says that it is
  /// sorted.
  static Layout preset(Preset kind) {
    return Layout(Format::kGenome, 0).with(&Layout::preset_, kind);
  }

  /// For a Sorter: the caller's own keys, in `memcmp` order with the shorter first, and values.
  /// Both may have any length. A key-value record is stored as the key's size and the value's size
  /// (4 little-endian bytes each), then the key, then the value.
  static Layout key_value() { return {Format::kKeyValue, 0}; }

  /// Parquet and Arrow files, and the streams of `sort_arrow`. A Column's name is a field's, or a
  /// path such as user.id within structs. Without `by`, all fields are the key.
  static Layout arrow() { return {Format::kArrow, 0}; }

  /// Adds a key of CSV, of JSON Lines, of a NumPy array or of Arrow.
  [[nodiscard]] Layout by(const Column& column) const { return adding(&Layout::columns_, column); }
  /// Adds a key of fixed-size records, which breaks the ties of those before it.
  [[nodiscard]] Layout by(const Key& key) const { return adding(&Layout::keys_, key); }

  /// Adds a key of lines. Lines whose keys all tie are ordered by their bytes, unless the layout is
  /// `stable` or drops records of a group.
  [[nodiscard]] Layout by(const LineKey& key) const { return adding(&Layout::line_keys_, key); }
  /// Ends lines at `byte`. Unlike `lines(byte)`, an automatic layout still refuses files of other
  /// formats, such as tar.
  [[nodiscard]] Layout terminator(char byte) const { return with(&Layout::terminator_, byte); }
  /// Ends fields or cells at `byte`. By default a line's field is some blanks and then other bytes.
  [[nodiscard]] Layout separator(char byte) const { return with(&Layout::separator_, byte); }
  /// Says that the numbers of CSV have a decimal '.' or ','.
  [[nodiscard]] Layout decimal_mark(char mark) const { return with(&Layout::decimal_mark_, mark); }
  /// Says what quotes the cells of CSV, or with '\0' that nothing does. By default it is detected.
  [[nodiscard]] Layout quote(char byte) const { return with(&Layout::quote_, byte); }
  /// Likewise for a byte, such as a backslash, after which the next one is data.
  [[nodiscard]] Layout escape(char byte) const { return with(&Layout::escape_, byte); }
  /// Takes cells of CSV that hold `text` as missing. Each call adds a text.
  [[nodiscard]] Layout null(const std::string& text) const { return adding(&Layout::nulls_, text); }
  /// Reads the dates of CSV in `format`, in the letters of `strptime`, in columns that have such.
  [[nodiscard]] Layout date_format(const std::string& format) const {
    return with(&Layout::date_format_, format);
  }
  /// The order of the values of `Column::Type::kListed`, or of the sequences of a `preset`.
  [[nodiscard]] Layout list(const std::vector<std::string>& values) const {
    return with(&Layout::list_, values);
  }
  /// Keeps lines whose keys tie in input order, as other records always are.
  [[nodiscard]] Layout stable(bool on = true) const { return with(&Layout::stable_, on); }
  /// Makes `shuffle` and `LineKey::Order::kRandom` repeatable. By default each sort draws a seed.
  [[nodiscard]] Layout random_seed(std::uint64_t seed) const {
    return with(&Layout::random_seed_, seed);
  }

  /// Reverses the order of keys. Equal keys still keep their input order.
  [[nodiscard]] Layout reverse(bool on = true) const { return with(&Layout::reverse_, on); }
  /// Makes the first `keys` keys a group, within which the later ones order the records. By
  /// default all keys form the group.
  [[nodiscard]] Layout group_keys(std::uint64_t keys) const {
    return with(&Layout::group_keys_, keys);
  }
  /// Keeps only the first record of each group.
  [[nodiscard]] Layout unique(bool on = true) const { return with(&Layout::unique_, on); }
  /// As `unique`, with each group's size in front: of a line as `uniq -c` prints it, and of a row
  /// of CSV as a column "count".
  [[nodiscard]] Layout count(bool on = true) const { return with(&Layout::count_, on); }
  /// Keeps only the first `records` records of each group.
  [[nodiscard]] Layout per_group(std::uint64_t records) const {
    return with(&Layout::per_group_, records);
  }
  /// Has `unique`, `count` and `per_group` keep the end of each group instead of its start.
  [[nodiscard]] Layout keep_last(bool on = true) const { return with(&Layout::keep_last_, on); }
  /// Keeps only the first `records` records of the result. A header is not counted.
  [[nodiscard]] Layout limit(std::uint64_t records) const { return with(&Layout::limit_, records); }

  /// Puts the records in a uniformly random order, which depends only on the seed and the inputs.
  /// It takes no keys.
  [[nodiscard]] Layout shuffle(bool on = true) const { return with(&Layout::shuffle_, on); }
  /// Yields each record's number in the input, from 0, in its place, and no header. An output whose
  /// name ends in ".npy" is an array of int64, and any other has decimal lines. A Sorter yields
  /// little-endian numbers of 8 bytes.
  [[nodiscard]] Layout argsort(bool on = true) const { return with(&Layout::argsort_, on); }

  /// Has `sort_files` write several files of at most `records` records, each with the header. "{}"
  /// in the output's name becomes their numbers, from 00000. After `group_keys`, a file ends with
  /// the group in which it reaches that many.
  [[nodiscard]] Layout split_rows(std::uint64_t records) const {
    return with(&Layout::split_rows_, records);
  }
  /// Likewise, by their size before compression.
  [[nodiscard]] Layout split_size(std::uint64_t bytes) const {
    return with(&Layout::split_size_, bytes);
  }
  /// Likewise, a file for each group. "{}" becomes the group's values, percent-encoded.
  [[nodiscard]] Layout split_groups(bool on = true) const {
    return with(&Layout::split_groups_, on);
  }

  /// Gives each row group of a Parquet output so many rows. By default their size bounds them.
  [[nodiscard]] Layout row_group_size(std::uint64_t rows) const {
    return with(&Layout::row_group_size_, rows);
  }

  /// Copies the first `bytes` bytes of the first input to the output, and skips as many in other
  /// inputs.
  [[nodiscard]] Layout header_bytes(std::uint64_t bytes) const {
    return with(&Layout::header_bytes_, bytes);
  }
  /// As `header_bytes`, for the first `lines` lines. In CSV the last header line holds the column
  /// names, and with 0 the first row is data.
  [[nodiscard]] Layout header_lines(std::uint64_t lines) const {
    return with(&Layout::header_lines_, lines);
  }
  /// As `header_bytes`, for leading lines that start with `text`. Each call adds a prefix.
  [[nodiscard]] Layout header_prefix(const std::string& text) const {
    return adding(&Layout::header_prefixes_, text);
  }

  /// The compression of input files. By default it is detected from their content.
  [[nodiscard]] Layout input_compression(Compression format) const {
    return with(&Layout::input_compression_, format);
  }
  /// The compression of the output file. By default a name that ends in ".zst", ".gz", ".bgz",
  /// ".xz", ".bz2" or ".lz4" selects it. gzip is written as BGZF. In Parquet and Arrow, it is that
  /// of the pages.
  [[nodiscard]] Layout output_compression(Compression format) const {
    return with(&Layout::output_compression_, format);
  }
  /// From 1 to 19 for zstd (default 3), to 12 for gzip (6) and LZ4 (1), and to 9 for xz (6) and
  /// bzip2 (9).
  [[nodiscard]] Layout compression_level(int level) const {
    return with(&Layout::compression_level_, level);
  }
  /// Guesses nothing from a file's content or name: no format, no compression and no UTF-16.
  [[nodiscard]] Layout verbatim(bool on = true) const { return with(&Layout::verbatim_, on); }

 private:
  friend class LayoutCompiler;

  Layout(Format format, std::uint64_t record_size) : format_(format), record_size_(record_size) {}

  template <class Member, class Value>
  [[nodiscard]] Layout with(Member Layout::* member, const Value& value) const {
    Layout layout = *this;
    layout.*member = value;
    return layout;
  }

  template <class Value>
  [[nodiscard]] Layout adding(std::vector<Value> Layout::* member, const Value& value) const {
    Layout layout = *this;
    (layout.*member).push_back(value);
    return layout;
  }

  Format format_;
  std::uint64_t record_size_;
  char terminator_ = '\n';
  std::optional<char> separator_;
  std::vector<Key> keys_;
  std::vector<LineKey> line_keys_;
  std::vector<Column> columns_;
  std::optional<char> decimal_mark_;
  std::optional<std::uint64_t> random_seed_;
  bool stable_ = false;
  bool reverse_ = false;
  bool unique_ = false;
  bool count_ = false;
  std::optional<std::uint64_t> limit_;
  std::uint64_t header_bytes_ = 0;
  std::optional<std::uint64_t> header_lines_;
  std::vector<std::string> header_prefixes_;
  Compression input_compression_ = Compression::kAuto;
  Compression output_compression_ = Compression::kAuto;
  int compression_level_ = 0;
  bool verbatim_ = false;
  Preset preset_ = Preset::kBed;
  std::optional<char> quote_;
  std::optional<char> escape_;
  std::vector<std::string> nulls_;
  std::optional<std::string> date_format_;
  std::vector<std::string> list_;
  std::optional<std::uint64_t> group_keys_;
  std::optional<std::uint64_t> per_group_;
  bool keep_last_ = false;
  bool shuffle_ = false;
  bool argsort_ = false;
  std::optional<std::uint64_t> split_rows_;
  std::optional<std::uint64_t> split_size_;
  bool split_groups_ = false;
  std::optional<std::uint64_t> row_group_size_;
};

}  // namespace gpusort
