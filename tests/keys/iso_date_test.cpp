#include <gtest/gtest.h>

#include <string>
#include <tuple>

#include "keys/cell_value.hpp"

namespace gpusort::test {
namespace {

auto fields_of(const CellDate& date) {
  return std::tuple(date.is_valid, date.kind, date.has_order, date.is_new_spelling, date.seconds,
                    date.fraction.size);
}

TEST(IsoDate, AgreesWithTheFullParserWhicheverByteChanges) {
  for (const std::string usual : {"2023-02-28", "2000-12-31T23:59:50", "0000-01-01 00:00:00"}) {
    for (u32 change = 0; change < usual.size() * 256; ++change) {
      std::string text = usual;
      text[change / 256] = static_cast<char>(change % 256);
      const ByteView view{as_bytes(text).data(), static_cast<u32>(text.size())};
      const CellDate date = read_iso_date(view);
      if (!date.is_valid && text != usual) continue;
      ASSERT_EQ(fields_of(date), fields_of(read_usual_date(view, true, Reading::kFirst))) << text;
    }
  }
}

}  // namespace
}  // namespace gpusort::test
