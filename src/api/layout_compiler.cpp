#include "api/layout_compiler.hpp"

#include "gpusort/error.hpp"

namespace gpusort {
namespace {

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

KeyPart::Encoding encoding_of(Key::Kind kind) {
  switch (kind) {
    case Key::Kind::kUnsigned: return KeyPart::Encoding::kUnsigned;
    case Key::Kind::kSigned: return KeyPart::Encoding::kSigned;
    case Key::Kind::kFloat: return KeyPart::Encoding::kFloat;
    case Key::Kind::kBytes: break;
  }
  return KeyPart::Encoding::kBytes;
}

}  // namespace

void LayoutCompiler::settle(bool binary) {
  const Layout found = binary ? Layout::sort_benchmark() : Layout::lines();
  layout_.format_ = found.format_;
  layout_.record_size_ = found.record_size_;
  if (layout_.keys_.empty()) layout_.keys_ = found.keys_;
}

Schema LayoutCompiler::compile() const {
  Schema schema = layout_.format_ == Layout::Format::kFixed ? compile_fixed() : compile_lines();
  if (schema.parts.size() > kMaxKeys) {
    refuse("a layout may have " + std::to_string(kMaxKeys) + " keys at most");
  }
  schema.duplicates = layout_.unique_ ? Duplicates::kDrop : Duplicates::kKeep;
  return schema;
}

Schema LayoutCompiler::compile_fixed() const {
  const u64 size = layout_.record_size_;
  if (size == 0 || size > kMaxFixedRecordBytes) {
    refuse("a record size of " + std::to_string(size) + " is not from 1 byte to 16 MiB");
  }
  Schema schema{.format = {.fixed_size = static_cast<u32>(size)}};
  u64 key_bytes = 0;
  for (const Key& key : layout_.keys_.empty() ? std::vector{Key::bytes(0, size)} : layout_.keys_) {
    if (key.size() == 0 || key.size() > size || key.offset() > size - key.size()) {
      refuse("the key " + key.to_string() + " does not fit in a record of " + std::to_string(size) +
             " bytes; check --by and --record-size");
    }
    key_bytes += key.size();
    schema.parts.push_back({.encoding = encoding_of(key.kind()),
                            .descending = key.is_descending() != layout_.reverse_,
                            .binary = {static_cast<u32>(key.offset()), static_cast<u32>(key.size()),
                                       key.is_big_endian()}});
  }
  if (key_bytes > kGiB) refuse("the keys of one record may take 1 GiB at most");

  if (const KeyPart last = schema.parts.back(); last.encoding == KeyPart::Encoding::kBytes) {
    schema.slice = {last.binary.offset, last.binary.size, last.descending};
    schema.parts.pop_back();
  }
  return schema;
}

Schema LayoutCompiler::compile_lines() const {
  if (!layout_.keys_.empty()) refuse("keys at byte offsets need --record-size");
  return {.format = {.terminator = static_cast<u8>(layout_.terminator_)},
          .slice = {0, KeySlice::kToEnd, layout_.reverse_}};
}

std::string LayoutCompiler::describe() const {
  std::string text = layout_.format_ == Layout::Format::kFixed
                         ? std::to_string(layout_.record_size_) + "-byte records"
                         : "lines";
  for (const Key& key : layout_.keys_) {
    text += (&key == layout_.keys_.data() ? " by " : ", ") + key.to_string();
  }
  return text + (layout_.reverse_ ? ", reversed" : "") + (layout_.unique_ ? ", unique" : "");
}

}  // namespace gpusort
