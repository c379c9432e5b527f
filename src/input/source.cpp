#include "input/source.hpp"

#include <algorithm>

#include "backend/backend.hpp"
#include "base/notes.hpp"
#include "format/csv/sample.hpp"
#include "format/detect.hpp"
#include "format/foreign.hpp"
#include "format/npy/header.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "input/advice.hpp"
#include "input/final_line_end.hpp"
#include "input/findings.hpp"
#include "plan/tuning.hpp"
#include "run/journal.hpp"

namespace gpusort {
namespace {

std::string format_remedy() {
  return "give " + mention(Setting::kRecordSize) + " or " + mention(Setting::kArrayType) + ", or " +
         mention(Setting::kFormat, "lines") + " if it is text";
}

void refuse_foreign_compression(Input& input) {
  constexpr u64 kLongestMagic = 10;
  if (const char* tool = foreign_compressor(input.peek(kLongestMagic))) {
    std::string names;
    for (const Codec* codec : all_codecs()) {
      const bool is_last = codec == all_codecs().back();
      names.append(names.empty() ? "" : is_last ? " and " : ", ").append(codec->name);
    }
    input.refuse("only " + names + " are decoded; pipe it through " + tool + " -dc, or give " +
                 mention(Setting::kInputCompression, "none"));
  }
}

LayoutCompiler compiler_for_files(const Layout& layout) {
  LayoutCompiler compiler(layout);
  if (!compiler.format().is_for_files)
    throw_invalid_argument(compiler.format().name +
                           std::string(" are for a Sorter, not for files"));
  return compiler;
}

}  // namespace

Source::Source(const std::vector<std::string>& paths, const std::string& output,
               const Layout& layout, const Options& options, const Budget& budget, Opening opening)
    : options_(options),
      host_budget_(budget.host_bytes),
      opening_(opening),
      layout_(compiler_for_files(layout)),
      inputs_(paths, layout_.input_compression(), budget, opening),
      entries_(inputs_.size()) {
  // The header comes from the first input that is not empty, unless its size in bytes is given.
  const std::size_t first = layout_.request().header.bytes > 0 ? 0 : first_with_data();
  for (std::size_t i = 0; i < first; ++i) set_entry(i, {});
  settle_format(first);
  preamble_ = layout_.make_preamble(host_budget_);
  layout_.format().is_table ? open_tables(output, budget) : open_records(first, output);
  note_misnamed(output);
}

void Source::open_tables(const std::string& output, const Budget& budget) {
  if (opening_ == Opening::kAtOnce)
    throw_invalid_argument("Parquet and Arrow files cannot be merged; sort them instead");
  const Input* replaced = opening_ == Opening::kInShares ? input_at(output) : nullptr;
  if (replaced != nullptr)
    replaced->refuse("steps cannot replace a table that is their input; name another output");
  settle_schema(output);
  tables_ = std::make_unique<Tables>(inputs_, layout_, output, budget);
  if (const std::string& folder = tables_->unused_folder(); !folder.empty()) {
    give_note(options_, "the folder " + printable(folder) +
                            " is in the paths of all inputs, and does not become a column; for "
                            "that, name the folder above it as the input");
  }
}

void Source::settle_schema(const std::string& output) {
  schema_ = layout_.compile(preamble_.get());
  // A task finds the cuts of its slice alone, and sees nothing beyond them.
  schema_.groups.needs_whole_blocks =
      opening_ == Opening::kInShares && !layout_.extras().split.splits();
  if (schema_.yields_numbers()) settle_numbers(output);
  header_bytes_ = preamble_->header(0).size();
  budget_for_list();
}

void Source::open_records(std::size_t first, const std::string& output) {
  set_entry(first, preamble_->take_first(inputs_[first], first + 1 == inputs_.size()));
  ends_in_lf_ = has_rows_ending_in_cr(first) && end_with_cr(inputs_[first]);
  if (layout_.is_automatic()) guess_from_records(output);
  // Where the first input has only a header, a later one tells how values are spelled.
  if (layout_.format().samples_records) std::ignore = first_with_data();
  settle_schema(output);

  for (std::size_t i = first; i < inputs_.size(); ++i) {
    // A decoded input cannot be closed and reopened, so it is checked only when it is read.
    if (!entries_[i] && (utf16_ || !inputs_.is_plain_file(i))) continue;
    Input& input = enter(i);
    if (const std::optional<u64> bytes = input.remaining()) check_size(i, *bytes);
    if (i > first && input.is_file()) input.close();
  }
  pass_on_notes();
  give_notes();
}

void Source::note_misnamed(const std::string& output) const {
  const bool is_named_table = table_kind_of(output, TableKind::kParquet).has_value();
  const bool is_named_text = is_named_csv(output) || output.ends_with(".jsonl");
  if (writes_table() ? is_named_text : is_named_table && !layout_.states_format())
    give_note(options_, printable(output) + " is written in the format of the input, " +
                            (tables_ ? name_of(tables_->style().kind) : layout_.format().name) +
                            ", whatever its name says");
}

void Source::set_entry(std::size_t index, Entry entry) {
  entries_[index] = &*distinct_entries_.insert(std::move(entry)).first;
  if (!preamble_) return;
  const std::lock_guard lock(notes_mutex_);
  for (std::string& note : preamble_->take_notes()) notes_.push_back(std::move(note));
}

void Source::pass_on_notes() {
  std::unique_lock lock(notes_mutex_);
  const std::vector<std::string> notes = std::exchange(notes_, {});
  lock.unlock();
  for (const std::string& note : notes) give_note(options_, note);
}

bool Source::has_rows_ending_in_cr(std::size_t index) const {
  return entry(index).line_end == "\r" && layout_.request().header.terminator != '\r';
}

void Source::budget_for_list() {
  u64 each = sizeof(const void*);  // In `entries_`.
  if (opening_ == Opening::kAtOnce) {
    each += tuning::kMergeBytesPerInput;
  } else if (needs_origins()) {
    each += sizeof(Origin);
  }
  if (opening_ == Opening::kInShares || options_.resume_dir()) each += tuning::kStampBytesPerInput;
  const u64 bytes = inputs_.closed_bytes() + inputs_.size() * each;
  list_bytes_ = bytes - std::min(bytes, tuning::kListAllowanceBytes);

  const u64 decoders = inputs_.decoder_bytes();
  if (list_bytes_ == 0 || list_bytes_ + decoders + kMinSortBytes <= host_budget_) return;
  // Decoders take at most the same fraction of a larger memory cap, so scale the advice by it.
  const double left_share = 1 - static_cast<double>(decoders) / static_cast<double>(host_budget_);
  const auto needed =
      static_cast<u64>(static_cast<double>(list_bytes_ + kMinSortBytes) / left_share);
  throw Error(ErrorCode::kOutOfMemory,
              "the list of " + std::to_string(inputs_.size()) + " inputs takes " +
                  format_size(bytes) + ", too much for the " + format_size(host_budget_) +
                  " memory budget; use " + mention_size(Setting::kMemory, needed + 1) + " or more");
}

std::size_t Source::first_with_data() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = preamble_ ? enter(i) : inputs_[i];
    if (!input.peek(1).empty()) return i;
    input.close();
  }
  return 0;
}

void Source::settle_format(std::size_t first) {
  Input& input = inputs_[first];
  const bool may_guess =
      layout_.is_automatic() && !layout_.is_verbatim() && layout_.request().header.bytes == 0;
  if (const Format* format =
          may_guess ? format_with_signature(input.peek(kSignatureBytes)) : nullptr)
    return naming(input.name(), [&] { layout_.settle(*format); });
  if (layout_.format().is_table) return;
  refuse_foreign_format(input);
  if (layout_.is_automatic()) layout_.settle_by_modifiers();

  if (may_be_foreign()) refuse_foreign_compression(input);
  utf16_ = decode_text(input);
  if (utf16_ && layout_.is_automatic()) layout_.settle(format_of(Layout::Format::kLines));
  if (!may_guess || layout_.format().check_implied == nullptr) return;
  if (const Format* format = format_claiming(layout_.request(), input.peek(kProbeBytes)))
    return layout_.settle(*format);
  layout_.format().check_implied(input);
}

void Source::refuse_foreign_format(Input& input) const {
  if (layout_.states_format()) return;
  if (const char* format = foreign_format(input.peek(kSignatureBytes))) {
    input.refuse(std::string("it is ") + format +
                 ", which a sort would scramble; convert or unpack it, or give " +
                 mention(Setting::kFormat) + " or " + mention(Setting::kRecordSize) +
                 " to sort its bytes anyway");
  }
}

bool Source::may_be_foreign() const {
  return layout_.format().id != Layout::Format::kFixed &&
         layout_.input_compression() == Compression::kAuto;
}

void Source::guess_from_records(const std::string& output) {
  layout_.settle(format_fitting(head()));
  guessed_binary_ = !layout_.format().is_text;
  if (const Input* input = guessed_binary_ ? input_at(output) : nullptr) {
    input->refuse(std::string("it looks binary, and will not be overwritten on a guess; ") +
                  format_remedy());
  }
}

const Input* Source::input_at(const std::string& path) const {
  const std::optional<struct stat> status = path != "-" ? status_if_present(path) : std::nullopt;
  return status ? inputs_.find_file(*status) : nullptr;
}

void Source::settle_numbers(const std::string& output) {
  if (const Input* input = input_at(output))
    input->refuse(mention(Setting::kArgsort) + " would replace it by numbers; name another output");
  const std::string_view stem = codec_with_suffix(output) != nullptr
                                    ? std::string_view(output).substr(0, output.rfind('.'))
                                    : output;
  schema_.tag = stem.ends_with(".npy") ? Tag::kBinaryNumber : Tag::kDecimalNumber;
}

std::vector<u8> Source::output_header(u64 records) const {
  if (schema_.yields_numbers())
    return output_states_records() ? int64_array_header(records) : std::vector<u8>();
  std::vector<u8> bytes = preamble_->header(records);
  if (utf16_) bytes.insert(bytes.begin(), kUtf8Mark.begin(), kUtf8Mark.end());
  return bytes;
}

std::optional<ByteOrder> Source::decode_text(Input& input) const {
  const HeaderRule& rule = layout_.request().header;
  if (!layout_.format().is_text || layout_.is_verbatim() || rule.bytes > 0 ||
      rule.terminator != '\n' || !has_utf16_mark(input.peek(2))) {
    return std::nullopt;
  }
  const Bytes head = input.peek(kProbeBytes);
  const std::optional<ByteOrder> order = utf16_order(head, head.size() < kProbeBytes);
  if (!order) return std::nullopt;
  input.skip(2);
  input.decode([&](std::unique_ptr<ByteStream> stored) {
    return make_utf16_decoder(std::move(stored), *order, input.name());
  });
  return order;
}

void Source::give_notes() {
  const bool is_lines = layout_.format().id == Layout::Format::kLines;
  if (!guessed_binary_ && !is_lines) return;
  Input& input = inputs_[first_with_data()];
  if (guessed_binary_) {
    return give_note(options_, printable(input.name()) + " looks binary, so it is taken as " +
                                   layout_.describe() + "; " + mention(Setting::kRecordSize) +
                                   " or " + mention(Setting::kArrayType) + " says otherwise");
  }
  if (!layout_.is_verbatim() && is_named_csv(input.name()) &&
      has_quoted_newline(input.peek(kCsvSampleBytes))) {
    give_note(options_, printable(input.name()) +
                            " has a newline within quotes, and sorting it as lines "
                            "tears such rows apart; give " +
                            mention(Setting::kKey, "COLUMN") + " to sort it as CSV");
  }
  if (schema_.shuffles() && is_named_csv(input.name()) && !layout_.states_format() &&
      !layout_.request().states_header_lines) {
    give_note(options_, printable(input.name()) +
                            " is shuffled as lines, and its header with them; give " +
                            mention(Setting::kFormat, "csv") + " to keep that on top");
  }
  if (!options_.advice_callback()) return;
  for (const std::string& line : advise(schema_, input.peek(kProbeBytes)))
    options_.advice_callback()(spell_out(line, options_.speller()));
}

Input& Source::enter(std::size_t index) {
  Input& input = inputs_[index];
  if (entries_[index]) return input;
  refuse_foreign_format(input);
  if (may_be_foreign()) refuse_foreign_compression(input);
  if (!input.peek(1).empty() && decode_text(input).has_value() != utf16_.has_value()) {
    input.refuse(
        "some inputs are UTF-16 and others are not; convert them to one encoding, or give " +
        mention(Setting::kVerbatim));
  }
  set_entry(index, preamble_->take_later(input));
  if (has_rows_ending_in_cr(index)) end_with_cr(input);
  return input;
}

void Source::pass_over(std::size_t index) {
  // If headers state their row counts, a skipped input's header must still be read.
  if (entries_[index] || preamble_->stated_records()) enter(index).close();
}

void Source::check_size(std::size_t index, u64 bytes) {
  const Input& input = inputs_[index];
  if (const u64 stated = entry(index).stated_bytes.value_or(bytes); stated != bytes) {
    input.refuse("its header states " + std::to_string(stated) + " bytes of data, but " +
                 std::to_string(bytes) + " follow; the file is " +
                 (bytes < stated ? "cut short" : "damaged, or holds several arrays"));
  }
  const u64 record_size = schema_.format.fixed_size;
  if (record_size == 0 || bytes % record_size == 0) return;
  const std::string fact = std::to_string(bytes) + " bytes is not a whole number of " +
                           std::to_string(record_size) + "-byte records (" +
                           std::to_string(bytes % record_size) + " left over); ";
  input.refuse(guessed_binary_ ? "it looks binary, but " + fact + format_remedy()
                               : fact + "check " + mention(Setting::kRecordSize) +
                                     ", or skip a header with " + mention(Setting::kHeaderBytes));
}

Bytes Source::head() {
  return tables_ ? tables_->head() : inputs_[first_with_data()].peek(kProbeBytes);
}

Workload Source::describe(Bytes sample) const {
  return {.sample = sample_records(schema_, sample),
          .footprint = footprint_of(schema_),
          .has_limit = schema_.limit != kUnlimited,
          .encodes_on_host = schema_.needs_host_encoder()};
}

Workload Source::measure() {
  if (tables_) {
    Workload workload = describe(head());
    workload.input_bytes = options_.input_size().value_or(tables_->guessed_bytes());
    workload.is_slow_to_read = true;
    return workload;
  }
  Input& probed = inputs_[first_with_data()];
  Workload workload = describe(probed.peek(kProbeBytes));
  const std::optional<u64> hint =
      options_.input_size() ? options_.input_size() : inputs_.guessed_bytes();
  const u64 limit = std::min(tuning::kMaxPeekBytes, host_budget_ / tuning::kHeaderShare);
  if (!options_.input_size() && hint.value_or(0) <= limit) {
    for (u64 bytes = 4 * kProbeBytes; !probed.remaining() && bytes <= limit; bytes *= 2) {
      peeked_bytes_ = probed.peek(bytes).size();
    }
  }
  const std::optional<u64> bytes = record_bytes();
  workload.is_slow_to_read = probed.is_slow_to_read();
  workload.size_is_certain = bytes.has_value();
  workload.input_bytes = bytes  ? *bytes + inputs_.size() * 2 * schema_.format.trailer_size()
                         : hint ? std::optional(std::max(*hint, peeked_bytes_))
                                : std::nullopt;
  return workload;
}

std::optional<u64> Source::record_bytes() const {
  if (tables_) return std::nullopt;
  u64 total = 0;
  for (std::size_t i = share_.begin.input; i < end_input(); ++i) {
    const std::optional<u64> size = entries_[i] ? inputs_.remaining(i) : std::nullopt;
    if (!size) return std::nullopt;
    total += i == share_.end.input ? share_.end.bytes : *size;
  }
  return total - share_.begin.bytes;
}

std::optional<u64> Source::progress_total() const {
  if (tables_) return stored_before(share_.end) - stored_before(share_.begin);
  return counts_stored_bytes() ? inputs_.stored_bytes(share_.begin.input, end_input())
                               : record_bytes();
}

Mixing Source::mixing() const {
  if (schema_.key_has_whole_record() && !needs_origins()) return Mixing::kFree;
  // A checkpoint covers all input before it, and so does the result that a limit carries along.
  // So does a record's number.
  return options_.resume_dir() || schema_.limit != kUnlimited || schema_.yields_numbers()
             ? Mixing::kNone
             : Mixing::kRuns;
}

std::optional<BacklogPlan> Source::backlog() const {
  const DecoderPlan decoders = inputs_.decoders().value_or(DecoderPlan{});
  if (opening_ == Opening::kAtOnce || decoders.at_once < 2) return std::nullopt;
  return plan_backlog(host_budget_, decoders, inputs_.guessed_bytes().value_or(0),
                      mixing() == Mixing::kFree);
}

std::vector<u8> Source::findings() const {
  return write_findings(schema_, header_finding(), preamble_->key_revision());
}

void Source::adopt(Bytes findings, u64 random_seed) {
  adopt_findings(schema_, header_finding(), findings);
  schema_.syntax.random_seed = random_seed;
  const u64 revision = has_revision(findings) ? preamble_->key_revision() : 0;
  if (!std::ranges::equal(write_findings(schema_, header_finding(), revision), findings))
    throw_other_reading();
}

}  // namespace gpusort
