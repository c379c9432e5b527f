#include "io/engine.hpp"

#include <fcntl.h>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

class Engines : public ::testing::TestWithParam<IoChoice> {
 protected:
  void SetUp() override {
    if (GetParam() == IoChoice::kUring && uring_if_allowed() != IoChoice::kUring) {
      GTEST_SKIP() << "io_uring is not allowed here";
    }
    io = std::make_unique<Io>(GetParam(), 2, clock);
  }

  Scratch scratch;
  StageClock clock;
  std::unique_ptr<Io> io;
  std::vector<u8> buffer = std::vector<u8>(1000);
  TaskGroup group;
};

TEST_P(Engines, TakeMoreTransfersThanTheQueueIsDeep) {
  const std::string bytes = Random(1).bytes(buffer.size());
  const File source = File::open(scratch.write("in", bytes), O_RDONLY);
  const File target = File::open(scratch.write("out", ""), O_WRONLY);
  for (u64 i = 0; i < buffer.size(); ++i) {
    const MutableBytes byte(&buffer[i], 1);
    io->read(source, i, byte, 1,
             group.after([&, i, byte] { io->write(target, i, byte, group.after([] {})); }));
  }
  group.wait();
  EXPECT_EQ(scratch.read("out"), bytes);
}

TEST_P(Engines, AReadMayEndEarlyOnlyPastWhatIsRequired) {
  const File file = File::open(scratch.write("in", "12345"), O_RDONLY);
  io->read(file, 0, buffer, 5, group.after([] {}));
  group.wait();
  io->read(file, 0, buffer, 6, group.after([] {}));
  EXPECT_EQ(error_of([&] { group.wait(); }).what(),
            file.name() + ": the file shrank while it was read");
}

TEST_P(Engines, ReportAFullDisk) {
  const File file = File::open("/dev/full", O_WRONLY);
  io->write(file, 0, buffer, group.after([] {}));
  EXPECT_EQ(error_of([&] { group.wait(); }).code(), ErrorCode::kNoSpace);
}

TEST_P(Engines, FinishTheirWorkBeforeTheyEnd) {
  const File file = File::open(scratch.write("in", "12345"), O_RDONLY);
  std::atomic<int> done = 0;
  for (u64 i = 0; i < 300; ++i) {
    io->read(file, 0, {&buffer[i], 1}, 1,
             [&](const std::exception_ptr& failure) { done += failure ? 0 : 1; });
  }
  io.reset();
  EXPECT_EQ(done, 300);
}

INSTANTIATE_TEST_SUITE_P(, Engines, ::testing::Values(IoChoice::kUring, IoChoice::kThreads),
                         [](const auto& test) { return test.index == 0 ? "uring" : "threads"; });

}  // namespace
}  // namespace gpusort::test
