#include "format/preamble.hpp"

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
  Entry take_later(Input& input) override { return entry(take_header(input, rule_, host_budget_)); }

  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }

 private:
  [[nodiscard]] Entry entry(const Header& header) const {
    return {header.lines, std::string(1, rule_.terminator)};
  }

  const HeaderRule rule_;
  const u64 host_budget_;
  Header header_;
};

}  // namespace

std::unique_ptr<Preamble> make_plain_preamble(const FormatRequest& request, u64 host_budget) {
  return make_preamble_of<PlainPreamble>(request, host_budget);
}

}  // namespace gpusort
