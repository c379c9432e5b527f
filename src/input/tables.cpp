#include "input/tables.hpp"

#include <algorithm>

#include "format/detect.hpp"
#include "plan/tuning.hpp"
#include "run/store/checksum.hpp"
#include "table/array_builder.hpp"
#include "table/packing.hpp"
#include "table/row_decoder.hpp"
#include "table/table_schema.hpp"

namespace gpusort {
namespace {

/// An Arrow file has one dictionary for each column. A row group of Parquet may get the values of
/// all inputs, and its readers must be told of indices that are wide enough.
FieldTest dictionaries_to_collect(TableKind output) {
  if (output == TableKind::kArrowStream) return is_ordered;
  if (output == TableKind::kArrowFile)
    return [](const Field& field) { return field.is_dictionary(); };
  return [](const Field& field) {
    return is_ordered(field) || (field.is_dictionary() && field.width < sizeof(u32));
  };
}

}  // namespace

std::optional<TableKind> table_kind_of(std::string_view path, TableKind usual) {
  if (path.ends_with(".parquet")) return TableKind::kParquet;
  if (path.ends_with(".arrows")) return TableKind::kArrowStream;
  if (path.ends_with(".arrow") && usual == TableKind::kArrowStream) return usual;
  if (path.ends_with(".arrow") || path.ends_with(".feather")) return TableKind::kArrowFile;
  return std::nullopt;
}

Tables::Tables(Inputs& inputs, const LayoutCompiler& layout, const std::string& output,
               const Budget& budget)
    : inputs_(inputs),
      layout_(layout),
      budget_(budget),
      module_(budget.threads, inputs.at(0).name()),
      plan_(plan_tables(budget, {.cursor_bytes = budget.host_bytes})) {
  module_.limit_memory(plan_.module_bytes);
  model_ = open(0);
  const TableKind usual = model_->facts().kind;
  style_ = {.kind = table_kind_of(output, usual).value_or(usual), .stated_root = model_->root()};
  paths_ = std::make_unique<PathColumns>(
      inputs.size(), [&](u64 i) -> const std::string& { return inputs.at(i).name(); },
      model_->root());
  survey();
  settle_style(output);
  sample();
  module_.limit_memory(plan_.module_bytes);
}

std::unique_ptr<TableFile> Tables::open(std::size_t input) const {
  Input& opened = inputs_[input];
  if (!opened.is_file() && !opened.peek(1).empty()) {
    opened.refuse(std::string("Parquet and Arrow are read from plain files; ") +
                  (opened.is_decoded() ? "decompress it first" : "save it as one first"));
  }
  if (opened.remaining() == 0U) opened.refuse("it is empty, which no Parquet or Arrow file is");
  return std::make_unique<TableFile>(module_, opened.take_file());
}

void Tables::survey() {
  Field& root = style_.stated_root;
  const std::string first_name = model_->name();
  std::string path_values;
  offsets_ = {0};
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    std::unique_ptr<TableFile> later = i > 0 ? open(i) : nullptr;
    const TableFile& file = later ? *later : *model_;
    if (const std::optional<std::string> difference = unite(root, file.root())) {
      throw FileError(ErrorCode::kBadInput, file.name(),
                      "its schema is not that of " + printable(first_name) + ": " + *difference);
    }
    collect_dictionaries(file);
    const module_abi::Facts& facts = file.facts();
    const u64 size = inputs_.stored_bytes(i, i + 1);
    expect(facts.groups < kUnlimited / kGroupSpan, "a file has under 16 million row groups");
    groups_.push_back(static_cast<u32>(facts.groups));
    offsets_.push_back(offsets_.back() + size);
    rows_ += facts.rows;
    if (facts.kind != TableKind::kParquet) uncounted_bytes_ += size;
    needs_.cursor_bytes = std::max(needs_.cursor_bytes, facts.working_bytes);
    needs_.chunk_bytes = std::max(needs_.chunk_bytes, facts.chunk_bytes);
    for (const std::string& value : paths_->packed_values(file.name())) path_values += value;
    path_values = std::to_string(checksum(as_bytes(path_values)));
  }
  std::ranges::copy(paths_->fields(), std::back_inserter(root.children));
  fingerprint_ = checksum(as_bytes(spell_packing(root) + path_values));
}

void Tables::collect_dictionaries(const TableFile& file) {
  const FieldTest is_chosen = dictionaries_to_collect(style_.kind);
  const bool has_one = file.facts().kind == TableKind::kArrowFile;
  for (std::size_t column = 0; column < file.root().children.size(); ++column) {
    const Field& field = file.root().children[column];
    const auto adopt = [&](const ArrowArray& batch) {
      dictionary_bytes_ += naming(file.name(), [&] {
        return adopt_dictionaries(style_.stated_root.children[column], {field, *batch.children[0]},
                                  is_chosen);
      });
      require_dictionary_room(dictionary_bytes_, budget_);
      return !has_one;
    };
    const u64 groups = has_within(field, is_chosen) ? file.facts().groups : 0;
    for (u64 group = 0; group < std::min(groups, has_one ? 1 : groups); ++group)
      file.read({group, plan_.batch_bytes, static_cast<std::int32_t>(column)}, adopt);
  }
}

void Tables::check_order(const std::vector<TableKey>& keys) const {
  const Field root = unwrapped(style_.stated_root);
  for (const TableKey& key : keys) {
    const Leaves leaves = leaves_of_key(root, key);
    for (int leaf = leaves.first; leaf < leaves.first + leaves.count; ++leaf) {
      if (const char* column = model_->unordered_leaf(leaf)) {
        throw_invalid_argument("the column '" + printable(column) +
                               "' cannot be a key, since Parquet's intervals and geometries have "
                               "no order; choose others with " +
                               mention(Setting::kKey));
      }
    }
  }
}

void Tables::settle_style(const std::string& output) {
  Field& root = style_.stated_root;
  const std::vector<TableKey> keys = table_keys(root, layout_.request());
  check_order(keys);
  if (layout_.extras().argsorts) {
    if (!table_kind_of(output, style_.kind)) return;
    throw_invalid_argument(mention(Setting::kArgsort) + " writes lines or .npy, and not " +
                           name_of(style_.kind));
  }
  fit_dictionaries(root, style_.kind == TableKind::kParquet);
  ArrayBuilder::build_dictionaries(root, style_.kind == TableKind::kArrowFile
                                             ? dictionaries_to_collect(style_.kind)
                                             : is_ordered);
  // Parquet's writer makes dictionaries of its own.
  style_.root = style_.kind == TableKind::kParquet ? unwrapped(root) : root;
  if (style_.kind == TableKind::kParquet) style_.sorting = sorting_columns(style_.root, keys);
  std::tie(style_.codec, style_.level) = layout_.page_compression(output);
  // A type that the output cannot have is refused before the sort.
  TableWriter(*model_, style_, output == "-" ? "standard output" : output, [](Bytes) {}).finish();
}

void Tables::sample() {
  ThreadPool pool(1);
  Volume seen;
  for (std::size_t i = 0; i < inputs_.size() && head_.empty(); ++i) {
    const std::unique_ptr<TableFile> file = groups_[i] > 0 ? open(i) : nullptr;
    for (u64 group = 0; group < groups_[i] && head_.empty(); ++group) {
      read(*file, group, pool, [&](const EncodedRows& rows) {
        seen += {rows.bytes.size(), rows.count, 0};
        const Bytes records =
            rows.bytes.first(std::min(rows.bytes.size(), kProbeBytes - head_.size()));
        head_.insert(head_.end(), records.begin(), records.end());
        return head_.size() < kProbeBytes;
      });
    }
  }
  guessed_bytes_ = rows_ * ceil_div(seen.bytes, std::max<u64>(seen.records, 1)) +
                   uncounted_bytes_ * tuning::kAssumedArrowGrowth;
  u64 groups = 0;
  for (const u32 count : groups_) groups += count;
  needs_.group_bytes = guessed_bytes_ / std::max<u64>(groups, 1);
  needs_.leaves = leaves_of(style_.stated_root);
  plan_ = plan_tables(budget_, needs_);
  plan_.lent_bytes += dictionary_bytes_;
}

void Tables::read(const TableFile& file, u64 group, ThreadPool& pool,
                  const std::function<bool(const EncodedRows&)>& take, StageClock* clock) const {
  Field root = file.root();
  std::vector<std::string> values;
  if (root.children.size() < style_.stated_root.children.size()) {
    std::ranges::copy(paths_->fields(), std::back_inserter(root.children));
    values = paths_->packed_values(file.name());
  }
  RowEncoder encoder(root, layout_, budget_, pool, plan_.batch_bytes);
  bool wants_more = true;
  const auto encode = [&](const ArrowArray& batch) {
    const auto packing = [&] { return clock != nullptr ? clock->busy(Stage::kCodec) : nullptr; };
    StageClock::Busy busy = packing();
    encoder.encode({root, batch}, [&](const EncodedRows& rows) {
      busy.reset();
      wants_more = take(rows);
      busy = packing();
      return wants_more;
    });
  };
  file.read(
      {.group = group, .batch_bytes = plan_.batch_bytes, .uses_threads = pool.size() > 1},
      [&](const ArrowArray& batch) {
        naming(file.name(), [&] { paths_->extend(batch, values, encode); });
        return wants_more;
      },
      clock);
}

u64 Tables::stored_offset(const InputMark& mark) const {
  if (mark.input >= groups_.size()) return offsets_.back();
  const __uint128_t size = offsets_[mark.input + 1] - offsets_[mark.input];
  const u64 groups = std::max(groups_[mark.input], 1U);
  return offsets_[mark.input] +
         static_cast<u64>(size * std::min(mark.bytes / kGroupSpan, groups) / groups);
}

InputMark Tables::boundary_near(std::size_t input, u64 offset) const {
  const u64 size = offsets_[input + 1] - offsets_[input];
  const auto group = static_cast<u64>((__uint128_t{offset} * groups_[input] + size / 2) / size);
  return group < groups_[input] ? InputMark{input, group * kGroupSpan} : InputMark{input + 1};
}

std::vector<Forecast::Detail> Tables::details() const {
  std::vector<Forecast::Detail> details = {
      {"row groups", "up to " + std::to_string(plan_.lanes) + " at once"}};
  if (!layout_.extras().argsorts) details.push_back({"written as", name_of(style_.kind)});
  for (const Field& field : paths_->fields()) {
    details.push_back({"from the paths",
                       printable(field.name) +
                           (field.storage == Storage::kFixed ? ", as int64" : ", as a string")});
  }
  return details;
}

std::vector<std::string> Tables::key_values(Bytes record) const {
  const Field root = unwrapped(style_.stated_root);
  Arrays row = decode_rows(root, record, row_prefix_bytes(layout_));
  const auto shared = std::make_shared<Owned<ArrowArray>>(std::move(row.front()));
  std::vector<std::string> values;
  const auto spell = [&](std::span<const std::size_t> path) {
    const Field* field = &root;
    const ArrowArray* array = shared->get();
    for (; !path.empty() && array->null_count == 0; path = path.subspan(1)) {
      field = &field->children[path.front()];
      array = array->children[path.front()];
    }
    values.push_back(module_.spell(*field, share(*array, shared)));
  };
  const std::vector<TableKey> keys = table_keys(root, layout_.request());
  for (const TableKey& key :
       std::span(keys).first(layout_.extras().group_keys.value_or(keys.size()))) {
    if (!key.path().empty()) spell(key.path());
    for (std::size_t i = 0; key.path().empty() && i < root.children.size(); ++i) spell({&i, 1});
  }
  return values;
}

}  // namespace gpusort
