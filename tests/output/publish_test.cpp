#include "output/publish.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

class AtomicOutput : public ::testing::Test {
 protected:
  void write_new(const std::string& name, bool commit = true) {
    OutputFile output(scratch.path(name), scratch.folder());
    output.file().write(std::array<u8, 3>{'n', 'e', 'w'});
    if (commit) publish(output, {});
  }
  Scratch scratch;
};

TEST_F(AtomicOutput, LeavesNoTraceUntilCommitted) {
  scratch.write("old", "older");
  write_new("old", false);
  write_new("fresh", false);
  EXPECT_EQ(scratch.names(), Names{"old"});
  EXPECT_EQ(scratch.read("old"), "older");
}

TEST_F(AtomicOutput, KeepsModeAndOwner) {
  const std::string path = scratch.write("out", "older");
  const uid_t owner = ::geteuid() == 0 ? 1234 : ::geteuid();
  ASSERT_EQ(::chown(path.c_str(), owner, ::getegid()), 0);
  fs::permissions(path, fs::perms(0641));
  write_new("out");
  EXPECT_EQ(scratch.read("out"), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0641));
  EXPECT_EQ(File::open(path, 0).status().st_uid, owner);
  EXPECT_EQ(scratch.names(), Names{"out"});
}

TEST_F(AtomicOutput, WritesThroughSymbolicLinksEvenDanglingOnes) {
  fs::create_symlink("middle", scratch.path("link"));
  fs::create_symlink(scratch.path("target"), scratch.path("middle"));
  write_new("link");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(scratch.read("target"), "new");
}

TEST_F(AtomicOutput, KeepsHardLinksTogether) {
  fs::create_hard_link(scratch.write("out", "older"), scratch.path("twin"));
  write_new("out");
  EXPECT_EQ(scratch.read("twin"), "new");
  EXPECT_EQ(scratch.names(), (Names{"out", "twin"}));
}

TEST_F(AtomicOutput, RefusesWhatCannotBeWrittenAtOnce) {
  fs::create_symlink("loop", scratch.path("loop"));
  for (const char* name : {"loop", "missing/out", "", "missing/"}) {
    EXPECT_THROW(write_new(name, false), Error) << name;
  }
}

}  // namespace
}  // namespace gpusort::test
