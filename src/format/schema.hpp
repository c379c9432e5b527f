#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "format/counts.hpp"
#include "format/group_rule.hpp"
#include "format/tag.hpp"
#include "gpusort/layout.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

/// The longest record, whatever the budget.
inline constexpr u64 kMaxRecordBytes = kGiB;
inline constexpr u64 kMaxFixedRecordBytes = 16 * kMiB;

/// How a record ends if records vary in size.
enum class Boundary : u8 {
  kTerminator,
  kUnquotedTerminator,  ///< At a terminator that is not quoted or escaped. The records are rows.
  kFilledLine,          ///< At a terminator. Blank lines are left out.
  kStatedSize,          ///< Where its first bytes say, as a key-value record does.
};

/// Where records begin and end: every `fixed_size` bytes, or else at a `boundary`.
struct RecordFormat {
  u32 fixed_size = 0;
  u8 terminator = '\n';
  Boundary boundary = Boundary::kTerminator;
  u8 delimiter = 0;  ///< The terminator, if the rows have one cell.
  bool skips_spaces = false;
  u8 quote = '"';  ///< Of rows, as in TextSyntax.
  u8 escape = 0;
  bool escapes_all = false;

  [[nodiscard]] GPUSORT_HD bool is_fixed() const { return fixed_size != 0; }
  /// Whether a terminator may be data.
  [[nodiscard]] GPUSORT_HD bool has_quotes() const {
    return boundary == Boundary::kUnquotedTerminator && (quote != 0 || escape != 0);
  }
  [[nodiscard]] GPUSORT_HD bool states_size() const { return boundary == Boundary::kStatedSize; }
  /// Whether records without content are left out.
  [[nodiscard]] GPUSORT_HD bool drops_blank_rows() const {
    return boundary == Boundary::kUnquotedTerminator || boundary == Boundary::kFilledLine;
  }
  /// The bytes at a record's end that are no part of its content.
  [[nodiscard]] GPUSORT_HD u32 trailer_size() const { return is_fixed() || states_size() ? 0 : 1; }

  /// A row's count is a cell of its own.
  [[nodiscard]] GPUSORT_HD CountStyle count_style() const {
    return boundary == Boundary::kUnquotedTerminator ? CountStyle::bare(delimiter) : CountStyle{};
  }

  [[nodiscard]] u64 longest_record() const { return is_fixed() ? fixed_size : kMaxRecordBytes; }
  /// For the cells of CSV.
  [[nodiscard]] TextSyntax syntax() const {
    return {.terminator = terminator,
            .separator = delimiter,
            .has_separator = true,
            .skips_spaces = skips_spaces,
            .quote = quote,
            .escape = escape,
            .escapes_all = escapes_all};
  }
};

/// A layout, checked and compiled: all that the pipeline and the backends know of the data.
struct Schema {
  RecordFormat format;
  Encoder encoder = Encoder::kBinary;
  std::vector<KeyPart> parts;
  KeySlice slice;
  TextSyntax syntax;
  GroupRule groups;
  Tag tag = Tag::kNone;
  u64 limit = kUnlimited;                            ///< The most records in the result.
  Layout::Format format_id = Layout::Format::kAuto;  ///< Selects the errors for bad records.
  std::vector<std::string> column_names;  ///< Of the parts of the key, escaped for messages.
  std::vector<u32> nulls;                 ///< This and `list` are from `make_word_table`.
  std::vector<u32> list;
  std::string date_format;
  std::vector<u32> paths;  ///< From `append_json_path`.
  /// Where a key that the caller has named may have several parts: how many there are up to its
  /// end.
  std::vector<u32> key_ends;

  /// The result points into this schema, which must outlive it.
  [[nodiscard]] KeySpec key_spec() const {
    u32 encoded_size = shuffles() ? kTagBytes : 0;
    for (const KeyPart& part : parts) encoded_size += static_cast<u32>(part.binary.encoded_size());
    if (encoder != Encoder::kBinary && !parts.empty()) encoded_size = KeySpec::kVaries;
    const auto table = [](const std::vector<u32>& words) {
      return WordTable{words.empty() ? nullptr : words.data()};
    };
    return {parts.data(),
            static_cast<u32>(parts.size()),
            encoded_size,
            slice,
            syntax,
            encoder,
            table(nulls),
            table(list),
            {as_bytes(date_format).data(), static_cast<u32>(date_format.size())},
            paths.data()};
  }

  /// What a backend holds of `nulls`, `list`, `paths` and `date_format`.
  [[nodiscard]] u64 table_bytes() const {
    return (nulls.size() + list.size() + paths.size()) * sizeof(u32) + date_format.size();
  }

  [[nodiscard]] bool shuffles() const { return tag == Tag::kShuffle; }
  /// Whether the output has the records' numbers in their place.
  [[nodiscard]] bool yields_numbers() const { return tag != Tag::kNone && !shuffles(); }
  [[nodiscard]] bool keeps_all_records() const { return !groups.drops() && limit == kUnlimited; }
  /// Whether the output has the size of the input.
  [[nodiscard]] bool keeps_all_bytes() const { return keeps_all_records() && !yields_numbers(); }

  /// The limit for a run. Where the last records of a group stay, a run needs all of its last
  /// group.
  [[nodiscard]] u64 run_limit() const {
    return groups.keeps_last ? limit + std::min(groups.kept - 1, kUnlimited - limit) : limit;
  }
  /// What a run has in front of each record for its tag.
  [[nodiscard]] u32 tag_bytes() const {
    return tag != Tag::kNone ? tag_front_bytes(format.is_fixed()) : 0;
  }
  /// The most bytes that the output takes for `records` out of runs of `run_bytes`.
  [[nodiscard]] u64 output_bytes(u64 records, u64 run_bytes) const;

  /// Whether the size of a group's key must be measured for each record.
  [[nodiscard]] bool measures_groups() const {
    return encoder != Encoder::kBinary && groups.parts < parts.size();
  }

  /// Whether only records that are the same have equal keys.
  [[nodiscard]] bool key_has_whole_record() const {
    return slice.offset == 0 &&
           slice.size >= (format.is_fixed() ? format.fixed_size : KeySlice::kToEnd);
  }

  [[nodiscard]] bool needs_host_encoder() const {
    return std::ranges::any_of(parts, [](const KeyPart& part) {
      return part.text.order == TextField::Order::kGeneralNumeric;
    });
  }
};

/// Finishes the key of fixed-size records: a last part of plain bytes becomes the slice, which is
/// compared in place. Throws if the keys are too long.
void settle_binary_key(Schema& schema);

}  // namespace gpusort
