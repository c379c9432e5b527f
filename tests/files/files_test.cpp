// What surrounds a sort: inputs, headers, failures and reports.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "output/verifier.hpp"
#include "support/oracle.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

using Files = BackendTest;

TEST_P(Files, SeveralInputsAreOneAndOnlyTheFirstHeaderStays) {
  const std::vector inputs = {scratch.write("1", "H1b1a1"), scratch.write("2", "H2"),
                              scratch.write("3", "H3a3c3b3")};
  for (const u64 run_size : {kUnlimited, u64{1}}) {
    const Stats result =
        sort_files(inputs, scratch.path("out"), Layout::fixed(2).by(Key::u8(0)).header_bytes(2),
                   options().set_run_size(run_size).set_verify(true));
    EXPECT_EQ(scratch.read("out"), "H1a1a3b1b3c3");
    EXPECT_EQ(result.bytes_in, 16);
    EXPECT_EQ(result.bytes_out, 12);
  }
}

TEST_P(Files, AnUnalignedHeaderSurvivesDirectIoOnBothEngines) {
  const FixedOrder order{13, {Key::i32(5)}};
  Random random(1);
  const std::string header = random.bytes(5001);
  const std::string records = random.bytes(13 * 500'000);
  const std::string input = scratch.write("in", header + records);
  for (const IoChoice io : {uring_if_allowed(), IoChoice::kThreads}) {
    const int descriptor = ::open(input.c_str(), O_RDONLY);
    ::fsync(descriptor);
    ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    ::close(descriptor);
    const Stats result =
        sort_files({input}, scratch.path("out"), order.layout().header_bytes(header.size()),
                   options().set_io(io).set_run_size(2 * kMiB));
    EXPECT_TRUE(same_bytes(scratch.read("out"), header + order.sorted(records)));
    EXPECT_EQ(result.io, io == IoChoice::kUring ? "uring" : "threads");
  }
}

TEST_P(Files, SortsOntoATmpfsAndStripesItsRuns) {
  const Scratch memory("/dev/shm");
  const FixedOrder order{100, {Key::bytes(0, 10)}};
  const std::string records = Random(2).bytes(100 * 60'001);
  sort_files({memory.write("data", records)}, memory.path("data"), order.layout(),
             options().add_temp_dir(memory.folder()).set_run_size(kMiB));
  EXPECT_TRUE(same_bytes(memory.read("data"), order.sorted(records)));
  EXPECT_EQ(memory.names(), std::vector<std::string>{"data"});
}

TEST_P(Files, ADamagedRunIsAnErrorAndTheOldOutputStays) {
  bool damaged = false;
  const auto damage_runs = [&](const Progress& progress) {
    if (progress.phase != Progress::Phase::kWriting || std::exchange(damaged, true)) return;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      std::error_code gone;
      if (!std::filesystem::read_symlink(entry, gone)
               .string()
               .starts_with(scratch.folder() + "/runs/"))
        continue;
      const int file = ::open(entry.path().c_str(), O_RDWR);
      for (off_t at = ::lseek(file, 0, SEEK_END) - 1; at > 0; at -= 4000) {
        char byte = 0;
        ASSERT_EQ(::pread(file, &byte, 1, at), 1);
        byte ^= 4;
        ASSERT_EQ(::pwrite(file, &byte, 1, at), 1);
      }
      ::close(file);
    }
  };
  std::filesystem::create_directory(scratch.path("runs"));
  scratch.write("out", "old");
  const Options settings = Options()
                               .set_backend(GetParam())
                               .add_temp_dir(scratch.path("runs"))
                               .set_run_size(256 * kKiB)
                               .set_run_memory(0)
                               .on_progress(damage_runs);
  const Error error =
      error_of([&] { sorted(Random(3).bytes(2 * kMiB), Layout::fixed(64), settings); });
  EXPECT_EQ(error.code(), ErrorCode::kCorruption) << error.what();
  EXPECT_TRUE(same_bytes(scratch.read("out"), "old"));
}

TEST_P(Files, AnExceptionFromProgressEndsTheSortInAnyPhase) {
  const std::string input = Random(4).bytes(kMiB);
  for (const auto phase :
       {Progress::Phase::kReading, Progress::Phase::kMerging, Progress::Phase::kWriting}) {
    const Options settings =
        options().set_run_size(16 * kKiB).on_progress([&](const Progress& now) {
          if (now.phase == phase && now.bytes > kMiB / 8) throw std::range_error("stop");
        });
    EXPECT_THROW(sorted(input, Layout::fixed(8), settings), std::range_error);
    EXPECT_EQ(scratch.names(), std::vector<std::string>{"in"});
  }
}

TEST_P(Files, ACancelFlagEndsTheSortInAnyPhase) {
  for (const auto phase :
       {Progress::Phase::kReading, Progress::Phase::kMerging, Progress::Phase::kWriting}) {
    const auto flag = std::make_shared<std::atomic<bool>>();
    const Options settings = options().set_run_size(16 * kKiB).set_cancel_flag(flag).on_progress(
        [&](const Progress& now) {
          if (now.phase == phase) *flag = true;
        });
    const Error error =
        error_of([&] { sorted(Random(4).bytes(kMiB), Layout::fixed(8), settings); });
    EXPECT_EQ(error.code(), ErrorCode::kCancelled);
    EXPECT_EQ(scratch.names(), std::vector<std::string>{"in"});
  }
}

TEST_P(Files, AnInputThatChangesSizeIsAnError) {
  for (const u64 size : {2 * kMiB, 8 * kMiB}) {
    const Options settings = options().set_run_size(32 * kKiB).on_progress(
        [&](const Progress&) { std::filesystem::resize_file(scratch.path("in"), size); });
    const Error error =
        error_of([&] { sorted(Random(5).bytes(4 * kMiB), Layout::fixed(64), settings); });
    EXPECT_EQ(error.code(), ErrorCode::kIo) << error.what();
  }
}

TEST_P(Files, TheForecastIsWhatHappens) {
  const Options settings = options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB);
  sorted(Random(6).bytes(100 * 300'000), Layout::sort_benchmark(), settings);
  const Forecast forecast =
      forecast_files({scratch.path("in")}, "-", Layout::sort_benchmark(), settings);
  EXPECT_EQ(forecast.runs, stats.runs);
  EXPECT_EQ(forecast.merge_passes, stats.merge_passes);
  EXPECT_GE(forecast.host_bytes, stats.peak_host_bytes);
  EXPECT_GE(forecast.gpu_bytes, stats.peak_gpu_bytes);
}

GPUSORT_ON_BOTH_BACKENDS(Files);

TEST(CheckFile, NamesTheFirstRecordOutOfOrder) {
  const Scratch scratch;
  const Layout layout = Layout::fixed(2).by(Key::u8(1)).header_bytes(1);
  const std::string path = scratch.write("in", "Hzaybxbwa");
  const Disorder none;
  EXPECT_EQ(check_file(path, layout).value_or(none).record, 4);
  EXPECT_EQ(check_file(path, layout).value_or(none).offset, 7);
  EXPECT_EQ(check_file(path, layout.unique()).value_or(none).record, 3);
  EXPECT_EQ(check_file(path, layout.reverse()).value_or(none).record, 2);
}

TEST(Verifier, CatchesDisorderAndEveryChangeOfRecords) {
  const Schema schema{.format = {.fixed_size = 2}, .slice = {0, 1}};
  const auto passes = [&](const std::string& output) {
    MemoryMeter meter;
    BufferRing ring(std::make_unique<HostRegion>(meter, kPageBytes), kPageBytes);
    const auto piece_of = [&](const std::string& bytes) {
      Lease piece = ring.acquire();
      piece.set_data(0, bytes.size());
      std::ranges::copy(bytes, piece.data().begin());
      return piece;
    };
    StageClock clock;
    Verifier verifier(schema, 0);
    verifier.start(begin_plan({}, {.sample = {2, 1, 0}}), clock);
    verifier.see_input(piece_of("b1a2c3").data());
    try {
      const std::unique_ptr<Sink> sink = verifier.watch(make_ordered_sink([](u64, Lease) {}), 1);
      sink->write(0, piece_of(output));
      sink->finish(output.size());
      verifier.conclude(0);
      return true;
    } catch (const Error& error) {
      return error.code() != ErrorCode::kCorruption;
    }
  };
  EXPECT_TRUE(passes("a2b1c3"));
  for (const char* wrong : {"b1a2c3", "a2b1", "a2b1b1c3", "a2b1c4", "a1b2c3"}) {
    EXPECT_FALSE(passes(wrong)) << wrong;
  }
}

}  // namespace
}  // namespace gpusort::test
