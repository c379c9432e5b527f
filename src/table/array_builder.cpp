#include "table/array_builder.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "table/packing.hpp"

namespace gpusort {
namespace {

constexpr auto kEachRow = [] {
  std::array<u32, kListSliceValues> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

u64 take_head(const u8*& place) {
  u64 head = *place++;
  if (head < 0x80) return head;
  head -= 0x80;
  for (u32 shift = 7; place[-1] >= 0x80; shift += 7) head |= u64{*place++ & 0x7FU} << shift;
  return head;
}

template <class Number>
Number take_number(const u8*& place) {
  Number number = 0;
  std::memcpy(&number, std::exchange(place, place + sizeof number), sizeof number);
  return number;
}

/// The bytes that follow a `head` that gives their size. A null has none.
Bytes take_sized(u64 head, const u8*& place) {
  const u64 size = head - std::min<u64>(head, 1);
  return {std::exchange(place, place + size), size};
}

/// Returns the new bytes, which are zero.
u8* extend(std::vector<u8>& buffer, u64 bytes) {
  buffer.resize(buffer.size() + bytes);
  return buffer.data() + buffer.size() - bytes;
}

void append_word(std::vector<u8>& buffer, u64 word, u32 bytes) {
  std::memcpy(extend(buffer, bytes), &word, bytes);
}

/// So many zeros are at least a packed null.
u64 null_bytes(const Field& field) {
  u64 inner = 0;
  for (const Field& child : field.children) inner += null_bytes(child);
  return 1 + field.wrappers +
         (field.storage == Storage::kFixedList ? field.width * inner : field.width + inner);
}

}  // namespace

ArrayBuilder::ArrayBuilder(const Field& field) : field_(&field) {
  if (field.wrappers > 0) null_.resize(null_bytes(field));
  if (field.shared_values) return;
  for (const Field& child : field.children) children_.emplace_back(child);
  if (field.storage == Storage::kBytes || field.storage == Storage::kList) put_number(second_, 0);
}

void ArrayBuilder::build_dictionaries(Field& field, FieldTest is_chosen) {
  for (Field& child : field.children) build_dictionaries(child, is_chosen);
  if (!is_chosen(field)) return;
  const std::vector<std::string> values = std::move(field.dictionary_values);
  ArrayBuilder builder(field.children.front());
  for (const std::string& value : values) builder.append_copies(1, as_bytes(value).data());
  if (!builder.fits()) {
    throw Error(ErrorCode::kBadInput, "the dictionary of the field '" + printable(field.name) +
                                          "' has more values than its type allows");
  }
  field.shared_values = std::make_shared<Owned<ArrowArray>>(builder.finish());
}

template <class Read>
void ArrayBuilder::read_heads(std::span<const u32> rows, const u8** places, const Read& read) {
  const bool has_validity = ArrayView::has_validity(*field_);
  if (has_validity) first_.resize(ceil_div(size_ + rows.size(), 8), 0xFF);
  u64 size = size_;  // A copy that no store can alias.
  for (const u32 row : rows) {
    const u8* place = places[row];
    const u64 head = take_head(place);
    if (head == 0 && has_validity) {
      first_[size / 8] ^= static_cast<u8>(1 << size % 8);
      ++nulls_;
    }
    read(head, place);
    places[row] = place;
    size_ = ++size;
  }
}

void ArrayBuilder::reserve(u64 rows) {
  if (field_->storage == Storage::kStruct) {
    for (ArrayBuilder& child : children_) child.reserve(rows);
  } else if (field_->storage == Storage::kFixed || field_->storage == Storage::kBytes) {
    second_.reserve((rows + 1) * field_->width);
  }
}

void ArrayBuilder::append(std::span<const u32> rows, const u8** places) {
  if (field_->wrappers == 0) return append_values(rows, places);
  std::array<const u8*, kListSliceValues> inner;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const u8** place = &places[rows[i]];
    for (u32 wrapper = 0; wrapper < field_->wrappers; ++wrapper, place = &inner[i]) {
      const u64 head = take_head(*place);
      inner[i] = head != 0 ? take_sized(head, *place).data() : null_.data();
    }
  }
  append_values(std::span(kEachRow).first(rows.size()), inner.data());
}

void ArrayBuilder::append_copies(u64 count, const u8* packed) {
  std::array<const u8*, kListSliceValues> places;
  for (u64 done = 0; done < count; done += places.size()) {
    const u64 some = std::min<u64>(count - done, places.size());
    std::fill_n(places.begin(), some, packed);
    append(std::span(kEachRow).first(some), places.data());
  }
}

void ArrayBuilder::append_values(std::span<const u32> rows, const u8** places) {
  const auto each = [&](const auto& read) { read_heads(rows, places, read); };
  switch (field_->storage) {
    case Storage::kNull: nulls_ = size_ += rows.size(); return;
    case Storage::kBits:
      second_.resize(ceil_div(size_ + rows.size(), 8));
      return each([&](u64 head, const u8*) {
        second_[size_ / 8] |= static_cast<u8>(head / 2 << size_ % 8);
      });
    case Storage::kFixed:
    case Storage::kOrderedDictionary: return append_fixed(rows, places);
    case Storage::kBytes: return append_bytes(rows, places);
    case Storage::kViews:
      return each([&](u64 head, const u8*& place) { append_view(take_sized(head, place)); });
    case Storage::kList:
    case Storage::kListView:
      return each(
          [&](u64 head, const u8*& place) { append_list(head - std::min<u64>(head, 1), place); });
    case Storage::kFixedList:
      return each([&](u64, const u8*& place) { children_[0].append_series(field_->width, place); });
    case Storage::kStruct:
    case Storage::kSparseUnion:
      each([&](u64 head, const u8*) {
        if (field_->storage == Storage::kSparseUnion) first_.push_back(static_cast<u8>(head));
      });
      for (ArrayBuilder& child : children_) child.append(rows, places);
      return;
    case Storage::kDenseUnion:
      return each([&](u64 type_id, const u8*& place) {
        ArrayBuilder& child = children_[field_->child_of_type[type_id]];
        first_.push_back(static_cast<u8>(type_id));
        append_word(second_, child.size_, sizeof(u32));
        child.append_series(1, place);
      });
    case Storage::kDictionary:
      return each([&](u64 head, const u8*& place) {
        head == 0 ? put_number(second_, 0) : append_to_dictionary(take_sized(head, place));
      });
    case Storage::kRuns:
      return each([&](u64 head, const u8*& place) { append_to_runs(take_sized(head, place)); });
  }
}

void ArrayBuilder::append_fixed(std::span<const u32> rows, const u8** places) {
  u8* next = extend(second_, rows.size() * field_->width);
  const auto widen = [&]<class Number>(Number) {
    read_heads(rows, places, [&](u64 head, const u8*& place) {
      const Number number = head == 1   ? take_number<Number>(place)
                            : head == 3 ? take_number<std::int64_t>(place)
                                        : take_number<std::int32_t>(place);
      std::memcpy(std::exchange(next, next + sizeof number), &number, sizeof number);
    });
  };
  if (narrows(*field_)) return field_->width == 8 ? widen(std::int64_t{}) : widen(__int128_t{});
  with_width(field_->width, [&](auto width) {
    read_heads(rows, places, [&](u64 /*head*/, const u8*& place) {
      if (width > 0) std::memcpy(next, std::exchange(place, place + width), width);
      next += width;
    });
  });
}

void ArrayBuilder::append_bytes(std::span<const u32> rows, const u8** places) {
  std::array<Bytes, kListSliceValues> strings;
  Bytes* next = strings.data();
  u8* offset = extend(second_, rows.size() * field_->width);
  u64 end = third_.size();
  with_width(field_->width, [&](auto width) {
    read_heads(rows, places, [&](u64 head, const u8*& place) {
      *next = take_sized(head, place);
      end += next++->size();
      std::memcpy(std::exchange(offset, offset + width), &end, std::min<u64>(width, sizeof end));
    });
  });
  u8* target = extend(third_, end - third_.size());
  for (const Bytes bytes : std::span(strings.data(), next))
    copy_string(std::exchange(target, target + bytes.size()), bytes.data(), bytes.size());
  greatest_number_ = third_.size();
}

void ArrayBuilder::append_view(Bytes bytes) {
  u8* view = extend(second_, ArrayView::kViewBytes);
  const std::array<u32, 4> words = {static_cast<u32>(bytes.size()), 0, 0,
                                    static_cast<u32>(third_.size())};
  const bool is_inline = bytes.size() <= ArrayView::kMaxInlineBytes;
  std::memcpy(view, words.data(), is_inline ? sizeof(u32) : sizeof words);
  std::ranges::copy(is_inline ? bytes : bytes.first(sizeof(u32)), view + sizeof(u32));
  if (!is_inline) third_.insert(third_.end(), bytes.begin(), bytes.end());
}

void ArrayBuilder::append_list(u64 size, const u8*& place) {
  ArrayBuilder& values = children_.front();
  if (field_->storage == Storage::kListView) {
    put_number(second_, values.size_);
    put_number(third_, size);
  } else {
    put_number(second_, values.size_ + size);
  }
  values.append_series(size, place);
}

void ArrayBuilder::append_to_dictionary(Bytes packed) {
  const auto [entry, is_new] = indices_.try_emplace(as_text(packed), indices_.size());
  if (is_new && field_->shared_values) {
    const auto known = field_->positions.find(as_text(packed));
    expect(known != field_->positions.end(), "a shared dictionary has every value");
    entry->second = known->second;
  } else if (is_new) {
    children_.front().append_copies(1, packed.data());
  }
  put_number(second_, entry->second);
}

void ArrayBuilder::append_to_runs(Bytes packed) {
  ArrayBuilder& ends = children_[0];
  if (size_ > 0 && as_text(packed) == run_value_) {
    ends.second_.resize(ends.second_.size() - ends.field_->width);
  } else {
    ++ends.size_;
    run_value_ = as_text(packed);
    children_[1].append_copies(1, packed.data());
  }
  ends.put_number(ends.second_, size_ + 1);
}

void ArrayBuilder::append_series(u64 count, const u8*& place) {
  static constexpr std::array<u32, kListSliceValues> kSameRow{};
  for (u64 done = 0; done < count; done += kSameRow.size())
    append(std::span(kSameRow).first(std::min<u64>(count - done, kSameRow.size())), &place);
}

void ArrayBuilder::put_number(std::vector<u8>& buffer, u64 number) {
  greatest_number_ = std::max(greatest_number_, number);
  append_word(buffer, number, field_->width);
}

bool ArrayBuilder::fits() const {
  const u32 bits = 8 * field_->width - (field_->scalar == Scalar::kUnsigned ? 0 : 1);
  return (bits >= 64 || greatest_number_ >> bits == 0) &&
         std::ranges::all_of(children_, &ArrayBuilder::fits);
}

Owned<ArrowArray> ArrayBuilder::finish() {
  struct State : Offspring<ArrowArray> {
    std::array<std::vector<u8>, 3> buffers;
    u64 view_bytes = 0;
    std::array<const void*, 4> addresses{};
  };
  auto state = std::make_unique<State>();
  for (ArrayBuilder& child : children_)
    (field_->is_dictionary() ? state->dictionary : state->children.emplace_back()) = child.finish();
  if (const auto& values = field_->shared_values) state->dictionary = share(*values->get(), values);
  state->view_bytes = third_.size();
  state->buffers = {std::move(first_), std::move(second_), std::move(third_)};
  for (std::size_t i = 0; i < state->buffers.size(); ++i) {
    state->buffers[i].reserve(1);  // Some consumers take no null for an empty buffer.
    state->addresses[i] = state->buffers[i].data();
  }
  state->addresses.back() = &state->view_bytes;
  if (ArrayView::has_validity(*field_) && nulls_ == 0) state->addresses.front() = nullptr;
  ArrowArray array{
      .length = static_cast<std::int64_t>(size_),
      .null_count = static_cast<std::int64_t>(nulls_),
      .n_buffers = buffers_of(field_->storage) + (field_->storage == Storage::kViews ? 1 : 0),
      .buffers = state->addresses.data()};
  state->attach_to(array);
  return owning(array, std::move(state));
}

}  // namespace gpusort
