#include "format/npy/npy_format.hpp"

#include "format/key_values.hpp"
#include "format/npy/header.hpp"

namespace gpusort {
namespace {

class NpyPreamble final : public Preamble {
 public:
  NpyPreamble(const FormatRequest& request, u64 host_budget)
      : columns_(request.columns), has_keys_(!request.shuffles), host_budget_(host_budget) {}

  Entry take_first(Input& input, bool is_only) override {
    first_ = std::make_unique<NpyHeader>(take(input));
    if (!is_only) first_->make_room();
    schema_ = has_keys_ ? naming(input.name(), [&] { return first_->compile(columns_); })
                        : first_->keyless();
    return enter(*first_);
  }

  Entry take_later(Input& input) override {
    const NpyHeader header = take(input);
    if (!header.has_rows_like(*first_))
      input.refuse("its dtype or its columns are not the first input's");
    return enter(header);
  }

  [[nodiscard]] Schema schema() const override { return schema_; }
  [[nodiscard]] std::vector<u8> header(u64 records) const override {
    return first_->with_rows(records);
  }
  [[nodiscard]] std::optional<u64> stated_records() const override { return rows_; }
  [[nodiscard]] u64 key_revision() const override {
    return first_->has_dotted_namesake(columns_) ? 1 : 0;
  }

 private:
  [[nodiscard]] NpyHeader take(Input& input) const {
    const Bytes lead = input.peek(kNpyLeadBytes);
    const u64 size = naming(input.name(), [&] { return NpyHeader::size_of(lead); });
    require_header_room(input, size, host_budget_);
    const Bytes bytes = input.peek(size);
    if (bytes.size() < size) input.refuse("the file ends within its NumPy header");
    NpyHeader header = naming(input.name(), [&] { return NpyHeader(bytes); });
    input.skip(size);
    return header;
  }

  Entry enter(const NpyHeader& header) {
    rows_ += header.rows();
    return {.stated_bytes = header.rows() * header.row_bytes()};
  }

  const std::vector<Column>& columns_;
  const bool has_keys_;
  const u64 host_budget_;
  std::unique_ptr<NpyHeader> first_;
  Schema schema_;
  u64 rows_ = 0;
};

}  // namespace

constexpr Format kNpyFormat{
    .id = Layout::Format::kNpy,
    .name = "a NumPy array",
    .modifiers = Modifier::kColumn,
    .is_for_sorters = false,
    .has_signature = [](Bytes head) { return as_text(head).starts_with(kNpyMagic); },
    .make_preamble = make_preamble_of<NpyPreamble>,
    .key_values = binary_key_values,
    .splits_anywhere = true,
};

}  // namespace gpusort
