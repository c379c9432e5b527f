// A description of an order, as plain data that can be copied to a GPU.
#pragma once

#include "gpusort/column.hpp"
#include "gpusort/key.hpp"
#include "gpusort/line_key.hpp"
#include "keys/key_value.hpp"
#include "keys/key_view.hpp"
#include "keys/word_table.hpp"

namespace gpusort {

/// A value at a fixed place in a record.
struct BinaryField {
  enum class Type : u8 {
    kUnsigned,
    kSigned,
    kFloat,
    kBytes,
    kTime,     ///< As kSigned, but the lowest value is NumPy's NaT and sorts last.
    kComplex,  ///< Two floats of `size`.
    kBfloat,
    kCodePoint,  ///< Ordered as kUnsigned.
  };

  Type type = Type::kBytes;
  u32 offset = 0;
  u32 size = 0;
  bool big_endian = false;
  u32 count = 1;  ///< The number of consecutive values.

  /// The bytes of one value in a record. In a key, a complex value takes one byte more.
  [[nodiscard]] GPUSORT_HD u32 stride() const { return type == Type::kComplex ? 2 * size : size; }
  [[nodiscard]] u64 encoded_size() const {
    return u64{count} * (stride() + (type == Type::kComplex ? 1 : 0));
  }
};

/// A place in a line: `offset` bytes into a field, both counted from 0.
struct TextPlace {
  static constexpr u32 kFarthest = ~u32{0};

  u32 field = 0;
  u32 offset = 0;
  bool skip_blanks = false;
};

/// The text between two places of a line, and how to read it.
struct TextField {
  using Order = LineKey::Order;
  using Keep = LineKey::Keep;

  TextPlace begin;
  TextPlace end;  ///< With an offset of 0, the end of that field.
  Order order = Order::kText;
  Keep keep = Keep::kAll;
  bool fold_case = false;
};

/// Which of two spellings a column has: a decimal point or comma, the day or the month first.
enum class Reading : u8 {
  kFirst,
  kSecond,
  kFirstIfBoth,  ///< Either spelling. The first wins if a value fits both.
  kSecondIfBoth,
  kUnsettled,  ///< Either spelling, but a value that fits both is a fault.
};

enum class CellFault : u8 { kNone, kNoNumber, kNoDate, kNoAddress, kDecimalMark, kDateOrder };

/// What a cell holds. Values of different kinds are seldom meant to be compared.
enum class CellKind : u8 { kUnknown, kNumber, kAmount, kDate, kDayOfYear, kTime, kText };

/// The bytes of a currency or of "%", the first in the lowest byte.
using Unit = u64;
inline constexpr Unit kNoUnit = 0;
inline constexpr Unit kAnyUnit = ~Unit{0};

/// A cell of a CSV row, and how to read it.
struct CellField {
  u32 column = 0;
  Column::Type type = Column::Type::kText;
  bool has_dates = false;
  bool is_rest = false;  ///< Whether it stands for the bytes of all cells from `column` on.
  Reading decimal_mark = Reading::kFirst;
  Reading date_order = Reading::kFirst;
  /// Whether the number in "Apr-12" is a day or a year. If unsettled, custom decides.
  Reading short_date = Reading::kUnsettled;
  bool has_date_format = false;  ///< Whether its dates are in KeySpec::date_format.
  bool has_values = false;       ///< Whether it is a column of numbers, dates or addresses.
  bool nulls_first = false;
  CellKind usual_kind = CellKind::kUnknown;  ///< If known, a cell of another kind is odd.
  Unit unit = kNoUnit;

  [[nodiscard]] GPUSORT_HD bool is_text() const {
    return type == Column::Type::kText || type == Column::Type::kNoCase ||
           type == Column::Type::kNatural || type == Column::Type::kListed;
  }
};

/// The settings that all keys of a line or a row share.
struct TextSyntax {
  u64 random_seed = 0;
  u8 terminator = '\n';
  u8 separator = 0;
  bool has_separator = false;
  bool skips_spaces = false;  ///< Whether spaces at the start of a cell are skipped.
  u8 quote = 0;               ///< Of cells, or 0 for none.
  u8 escape = 0;              ///< It makes the next byte data. 0 for none.
  /// If not, an escape counts only within quotes, and only before a quote or another escape.
  bool escapes_all = false;
  bool doubts_quotes = false;     ///< If so, a row that looks like several is odd.
  bool has_clean_quotes = false;  ///< If so, a cell that goes on after its closing quote is odd.
  u32 width = 0;                  ///< The usual number of cells, if known.
};

/// One of the keys that are encoded, one after the other, into a normalised key.
struct KeyPart {
  bool descending = false;
  BinaryField binary;  ///< For records of a fixed size.
  TextField text;      ///< For lines.
  CellField cell;      ///< For CSV, genome files and JSON Lines.
};

/// The part of a record that ends its key. It is compared in place, and so costs no copy.
struct KeySlice {
  static constexpr u32 kToEnd = ~u32{0};
  static constexpr u32 kStatedSize = kToEnd - 1;  ///< As long as the record's header says.

  u32 offset = 0;
  u32 size = 0;
  bool descending = false;
};

/// The kind of record, which selects the member of each KeyPart to use. See `with_encoder`.
enum class Encoder : u8 { kBinary, kLine, kCsv, kGenome, kJson };

inline constexpr u64 kMaxKeys = 1024;

struct KeySpec {
  static constexpr u32 kVaries = ~u32{0};

  const KeyPart* parts = nullptr;
  u32 part_count = 0;
  u32 encoded_size = 0;  ///< Of all parts together, or `kVaries`.
  KeySlice slice;
  TextSyntax syntax;
  Encoder encoder = Encoder::kBinary;
  WordTable nulls;
  WordTable list;
  ByteView date_format;        ///< As `expand_date_format` returns it.
  const u32* paths = nullptr;  ///< From `append_json_path`.

  /// Puts together the key of `record`, whose parts were encoded as `encoded`.
  [[nodiscard]] GPUSORT_HD KeyView key(ByteView encoded, ByteView record) const {
    const u32 size = slice.size == KeySlice::kStatedSize
                         ? stated_key_size(load_little_endian(record.data))
                         : min_of(slice.size, record.size - slice.offset);
    return {encoded, {record.data + slice.offset, size}, slice.descending};
  }

  /// The size of every key, or `kVaries`.
  [[nodiscard]] GPUSORT_HD u32 key_size() const {
    if (encoded_size == kVaries || slice.size >= KeySlice::kStatedSize) return kVaries;
    return encoded_size + slice.size;
  }
};

}  // namespace gpusort
