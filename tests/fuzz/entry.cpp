#include "fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpusort::fuzz::test(gpusort::as_text({data, size}));
  return 0;
}
