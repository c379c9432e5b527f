#include "input/final_line_end.hpp"

namespace gpusort {
namespace {

class EndingInCr final : public ByteStream {
 public:
  explicit EndingInCr(std::unique_ptr<ByteStream> source) : in_(std::move(source)) {}

  u64 read(MutableBytes target) override {
    const u64 count = in_.read(target);
    if (count > 0 && target[count - 1] == '\n' && in_.peek(1).empty()) target[count - 1] = '\r';
    return count;
  }

 private:
  Lookahead in_;
};

}  // namespace

bool end_with_cr(Input& input) {
  const bool ends_in_lf = input.last_byte() == '\n';
  if (ends_in_lf || !input.remaining())
    input.decode([](std::unique_ptr<ByteStream> source) {
      return std::make_unique<EndingInCr>(std::move(source));
    });
  return ends_in_lf;
}

}  // namespace gpusort
