#include "format/detect.hpp"

#include "support/support.hpp"

namespace gpusort::test {
namespace {

bool binary(const std::string& head) {
  return looks_binary({reinterpret_cast<const u8*>(head.data()), head.size()});
}

TEST(Detect, BinaryNeedsSizeControlsAndANulOrInvalidUtf8) {
  const std::string letters(94, 'a');
  EXPECT_TRUE(binary(Random(1).bytes(100)));
  EXPECT_TRUE(binary(std::string(64, '\0')));
  EXPECT_FALSE(binary(std::string(63, '\0')));
  EXPECT_TRUE(binary(std::string(6, '\0') + letters));
  EXPECT_FALSE(binary(std::string(5, '\0') + letters + 'a'));
  EXPECT_FALSE(binary(std::string(6, '\x1b') + letters));  // A log with colours.
  EXPECT_FALSE(binary(std::string(30, '\t') + "caf\xe9\r\n" + letters));
}

}  // namespace
}  // namespace gpusort::test
