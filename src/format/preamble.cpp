#include "format/preamble.hpp"

#include "codec/utf16.hpp"

namespace gpusort {
namespace {

class PlainPreamble final : public Preamble {
 public:
  PlainPreamble(const FormatRequest& request, u64 host_budget)
      : rule_(request.header), host_budget_(host_budget) {}

  Entry take_first(Input& input, bool /*is_only*/) override {
    header_ = take_header(input, rule_, host_budget_);
    return entry(header_);
  }

  Entry take_later(Input& input) override {
    const Header own = take_header(input, rule_, host_budget_);
    if (own.lines > 0) compare_headers(input, header_.bytes, own.bytes);
    return entry(own);
  }

  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }

 private:
  [[nodiscard]] Entry entry(const Header& header) const {
    return {header.lines, std::string(1, rule_.terminator)};
  }

  const HeaderRule rule_;
  const u64 host_budget_;
  Header header_;
};

/// Leaves out what depends only on how a file was saved.
std::string content_of(Bytes header) {
  std::string text(as_text(header));
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  std::erase(text, '\r');
  return text;
}

}  // namespace

void Preamble::compare_headers(const Input& input, Bytes kept, Bytes skipped) {
  if (skipped.empty() || has_noted_header_ || content_of(kept) == content_of(skipped)) return;
  has_noted_header_ = true;
  note(input, "its header differs from the first input's, and is left out of the output");
}

std::unique_ptr<Preamble> make_plain_preamble(const FormatRequest& request, u64 host_budget) {
  return make_preamble_of<PlainPreamble>(request, host_budget);
}

}  // namespace gpusort
