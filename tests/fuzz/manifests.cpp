// The input is the packets of a manifest: the sort's identity, and then its steps. The last is
// also read as the receipts of a work folder.
#include "cluster/receipts.hpp"
#include "fuzz.hpp"
#include "run/resume/manifest.hpp"

namespace gpusort::fuzz {
namespace {

void test_identity(const SortIdentity& identity) {
  const SortIdentity again = Manifest::decode(Manifest::encode(identity)).identity;
  require(again.token == identity.token && again.ordering == identity.ordering &&
              again.output == identity.output && again.inputs == identity.inputs,
          "an identity survives as a packet");
}

void test_marks(const Manifest& manifest) {
  const u64 inputs = manifest.identity.inputs.size();
  require(manifest.checkpoint.input.input < inputs, "reading goes on in one of the inputs");
  if (!manifest.checkpoint.merge) return;
  const u64 runs = manifest.checkpoint.runs.size();
  require(manifest.checkpoint.merge->first_run < runs &&
              manifest.checkpoint.merge->runs <= runs - manifest.checkpoint.merge->first_run,
          "a merge takes runs that exist");
}

template <class Receipt>
void test_receipt(Bytes packet) {
  const auto receipt = unless_refused([&] { return decode_receipt<Receipt>(packet); });
  if (!receipt) return;
  const std::vector<u8> again = encode_receipt(*receipt);
  require(encode_receipt(decode_receipt<Receipt>(again)) == again,
          "a receipt survives as a packet");
}

}  // namespace

void test(std::string_view input) {
  const std::vector<std::vector<u8>> packets = packets_of(input);
  if (packets.empty()) return;
  test_receipt<SortReceipt>(packets.back());
  test_receipt<PartReceipt>(packets.back());
  test_receipt<SliceReceipt>(packets.back());
  auto manifest = unless_refused([&] { return Manifest::decode(packets.front()); });
  if (!manifest) return;
  test_identity(manifest->identity);
  for (const std::vector<u8>& step : std::span(packets).subspan(1)) {
    if (!accepts([&] { manifest->apply(step); })) return;
    test_marks(*manifest);
  }
}

}  // namespace gpusort::fuzz
