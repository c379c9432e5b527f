#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codec/utf16.hpp"
#include "format/row_errors.hpp"
#include "gpusort/options.hpp"
#include "input/inputs.hpp"
#include "input/tables.hpp"
#include "layout/layout_compiler.hpp"
#include "run/marks.hpp"

namespace gpusort {

/// The records from one place in the inputs up to another.
struct Share {
  InputMark begin;
  InputMark end{.input = kUnlimited};
};

enum class Mixing {
  kNone,  ///< The inputs come one after the other.
  kRuns,  ///< They come in long stretches, each in runs of its own, which keeps equal keys in
          ///< order.
  kFree,  ///< They come in any order, since records with equal keys are the same.
};

/// The inputs of a sort: their format settled, and their header set aside.
class Source {
 public:
  /// Looks at the start of the inputs, and throws for any fault that shows there. `paths` must
  /// outlive it. `output` is not opened.
  Source(const std::vector<std::string>& paths, const std::string& output, const Layout& layout,
         const Options& options, const Budget& budget, Opening opening = Opening::kInTurn);
  Source(std::vector<std::string>&&, const std::string&, const Layout&, const Options&,
         const Budget&, Opening = Opening::kInTurn) = delete;

  [[nodiscard]] const LayoutCompiler& layout() const { return layout_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const Preamble& preamble() const { return *preamble_; }
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  /// Null unless the inputs are Parquet or Arrow files. Those are never entered.
  [[nodiscard]] const Tables* tables() const { return tables_.get(); }
  /// Whether the output is such a file.
  [[nodiscard]] bool writes_table() const { return tables_ && !schema_.yields_numbers(); }
  /// Null unless `path` names one of the inputs.
  [[nodiscard]] const Input* input_at(const std::string& path) const;
  /// Set if the inputs are UTF-16.
  [[nodiscard]] std::optional<ByteOrder> utf16() const { return utf16_; }

  /// Set if the output is UTF-16.
  [[nodiscard]] std::optional<ByteOrder> output_utf16() const {
    return schema_.yields_numbers() ? std::nullopt : utf16_;
  }
  /// The header of an output of `records` records, before any encoding.
  [[nodiscard]] std::vector<u8> output_header(u64 records) const;
  /// Whether that header depends on `records`.
  [[nodiscard]] bool output_states_records() const {
    return schema_.yields_numbers() ? schema_.tag == Tag::kBinaryNumber
                                    : preamble_->stated_records().has_value();
  }
  /// Whether the output ends in LF although its rows end in CR, as the first input is known to.
  [[nodiscard]] bool output_ends_in_lf() const { return ends_in_lf_ && !schema_.yields_numbers(); }

  [[nodiscard]] u64 header_bytes() const { return header_bytes_; }
  /// The host memory that this holds, apart from decoders and the list of inputs.
  [[nodiscard]] u64 held_bytes() const {
    return header_bytes_ + peeked_bytes_ + kListCopies * schema_.table_bytes();
  }
  /// The memory that reading takes of the budget, with the list of inputs and a sort's state for
  /// each. Tables are also written in it.
  [[nodiscard]] u64 side_bytes() const {
    return inputs_.decoder_bytes() + list_bytes_ + backlog().value_or(BacklogPlan{}).bytes +
           (tables_ ? tables_->plan().lent_bytes : 0);
  }
  /// How the inputs are read, for a forecast.
  [[nodiscard]] std::vector<Forecast::Detail> details() const {
    return tables_ ? tables_->details() : preamble_->details();
  }
  /// The values of the keys that make up the group of a record, as text.
  [[nodiscard]] std::vector<std::string> key_values(ByteView content) const {
    return tables_ ? tables_->key_values({content.data, content.size})
                   : layout_.format().key_values(schema_, schema_.groups.parts, content);
  }
  /// Whether the pipeline must know each record's input: to name a bad row, to shuffle, or to
  /// resume.
  [[nodiscard]] bool needs_origins() const {
    return layout_.format().has_bad_records() || schema_.shuffles() || options_.resume_dir();
  }
  /// What was detected about the format and the keys, serialised for resume and work folders.
  [[nodiscard]] std::vector<u8> findings() const;
  /// Adopts the `findings` and the random seed of another Source of the same inputs. Findings of
  /// release 0.1 must have passed `has_keys_of_first_release`.
  void adopt(Bytes findings, u64 random_seed);

  /// Restricts reading to the records of `share`.
  void narrow(const Share& share) { share_ = share; }
  [[nodiscard]] const Share& share() const { return share_; }
  /// One past the index of the last input that holds some of the share.
  [[nodiscard]] std::size_t end_input() const {
    return std::min<u64>(share_.end.input + (share_.end.bytes > 0 ? 1 : 0), inputs_.size());
  }

  /// The bytes of the share's records, if known. Missing line ends are not counted.
  [[nodiscard]] std::optional<u64> record_bytes() const;
  /// `record_bytes()`, or else the size that the options state, or else 0.
  [[nodiscard]] u64 expected_bytes() const {
    return record_bytes().value_or(options_.input_size().value_or(0));
  }
  /// Whether progress goes by the bytes of the files, since their decoded size is not known.
  [[nodiscard]] bool counts_stored_bytes() const {
    return tables_ || (inputs_.are_all_files() && inputs_.decoders() && !options_.input_size());
  }
  /// The size of the share in the measure of its progress, if known.
  [[nodiscard]] std::optional<u64> progress_total() const;

  /// The stored bytes of the inputs before `mark`. Within the input that `mark` lies in, only whole
  /// row groups count.
  [[nodiscard]] u64 stored_before(const InputMark& mark) const {
    return tables_ ? tables_->stored_offset(mark) : inputs_.stored_bytes(0, mark.input);
  }
  /// The stored bytes that have been read, from the share's first input on.
  [[nodiscard]] u64 stored_consumed() const {
    return tables_ ? progress_total().value_or(0) : inputs_.stored_consumed(0, inputs_.size());
  }

  /// How freely the records of inputs that are decoded at once may reach the sort.
  [[nodiscard]] Mixing mixing() const;
  /// Set if several inputs are decoded at once.
  [[nodiscard]] std::optional<BacklogPlan> backlog() const;

  /// The first bytes of the records, before any are read. The view lasts until the next call.
  [[nodiscard]] Bytes head();
  /// The workload of records like those in `sample`, with no size.
  [[nodiscard]] Workload describe(Bytes sample) const;
  /// Samples the records for a plan. It reads ahead in a pipe, to see whether that is short.
  [[nodiscard]] Workload measure();

  /// Returns an input, positioned at its first record. The first call reads past its header.
  [[nodiscard]] Input& enter(std::size_t index);
  /// Gives the notes that `enter` has come upon, on whichever thread.
  void pass_on_notes();
  /// Skips an input whose records are not wanted.
  void pass_over(std::size_t index);
  /// What `enter` found at the start of an input.
  [[nodiscard]] Entry entry(std::size_t index) const {
    return entries_[index] != nullptr ? *entries_[index] : Entry{};
  }
  /// Throws unless `bytes` is a valid total size for the records of an input that was entered.
  void check_size(std::size_t index, u64 bytes);

 private:
  /// About how many times a list is held, in tables and in layouts.
  static constexpr u64 kListCopies = 8;

  /// The index of the first input with unread data, or 0 if there is none.
  [[nodiscard]] std::size_t first_with_data();
  void settle_format(std::size_t first);
  /// `open_records` or `open_tables` does the rest of the constructor's work.
  void open_records(std::size_t first, const std::string& output);
  void open_tables(const std::string& output, const Budget& budget);
  void settle_schema(const std::string& output);
  /// What identifies the header: its size, or for tables the fingerprint of their schema.
  [[nodiscard]] u64 header_finding() const {
    return tables_ ? tables_->fingerprint() : header_bytes_;
  }
  /// Throws for a file of a format that we do not sort, unless the layout says what it is.
  void refuse_foreign_format(Input& input) const;
  /// Whether to refuse an input that starts with the magic bytes of an unsupported compressor, such
  /// as lzip.
  [[nodiscard]] bool may_be_foreign() const;
  void guess_from_records(const std::string& output);
  /// Chooses how the numbers of an argsort are written to `output`, which must not be an input.
  void settle_numbers(const std::string& output);
  /// If `input` is UTF-16, decodes it to UTF-8 without the byte order mark, and returns its byte
  /// order.
  [[nodiscard]] std::optional<ByteOrder> decode_text(Input& input) const;
  void give_notes();
  void note_misnamed(const std::string& output) const;
  void set_entry(std::size_t index, Entry entry);
  [[nodiscard]] bool has_rows_ending_in_cr(std::size_t index) const;
  /// Throws if the budget cannot hold the list of inputs beside a sort.
  void budget_for_list();

  const Options& options_;
  const u64 host_budget_;
  const Opening opening_;
  LayoutCompiler layout_;
  Inputs inputs_;
  std::set<Entry> distinct_entries_;   // Most inputs have the same Entry.
  std::vector<const Entry*> entries_;  // Null until the input is entered.
  std::unique_ptr<Preamble> preamble_;
  std::unique_ptr<Tables> tables_;
  std::optional<ByteOrder> utf16_;
  bool guessed_binary_ = false;
  bool ends_in_lf_ = false;
  std::mutex notes_mutex_;
  std::vector<std::string> notes_;
  Schema schema_;
  u64 header_bytes_ = 0;
  u64 peeked_bytes_ = 0;
  u64 list_bytes_ = 0;
  Share share_;
};

}  // namespace gpusort
