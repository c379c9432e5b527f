#include "base/errors.hpp"

#include <cerrno>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

std::string in_brackets(Setting setting, std::string_view value) {
  return '[' + std::to_string(static_cast<int>(setting)) + '=' + std::string(value) + ']';
}

TEST(Errors, EachFrontEndSpellsTheSetting) {
  const Error error =
      error_of([] { Sorter(Layout::fixed(4 * kMiB), Options().set_memory(16 * kMiB)).finish(); });
  EXPECT_EQ(error.code(), ErrorCode::kOutOfMemory);
  EXPECT_EQ(error.setting(), Setting::kMemory);
  EXPECT_NE(std::string(error.what()).find("use set_memory("), std::string::npos) << error.what();
  EXPECT_NE(error.message(in_brackets).find("use [1="), std::string::npos);
}

TEST(Errors, NotesAreSpelledAsTheOptionsSay) {
  const Scratch scratch;
  std::string notes;
  Options options;
  options.on_note([&](const std::string& note) { notes += note; });
  const std::vector inputs = {scratch.write("in", Random(1).bytes(1000))};
  sort_files(inputs, scratch.path("out"), Layout::automatic(), options);
  EXPECT_TRUE(notes.ends_with("; Layout::fixed or Layout::array says otherwise")) << notes;
  sort_files(inputs, scratch.path("out"), Layout::automatic(), options.set_speller(in_brackets));
  EXPECT_TRUE(notes.ends_with("=] says otherwise")) << notes;
}

TEST(Errors, ANameStaysTextWhateverItHolds) {
  const std::string name = "a; b " + mention(Setting::kMemory);
  const Error error = error_of([&] { throw_system_error(ENOSPC, name, "write", "free some"); });
  EXPECT_EQ(error.setting(), Setting::kNone);
  EXPECT_EQ(error.cause(), "a; b \\x0eB\\x0f: cannot write: No space left on device");
  EXPECT_EQ(error.what(), error.cause() + "; free some");
}

}  // namespace
}  // namespace gpusort::test
