// Every operation of a sort fails once. It ends in the right output, or in a clear error with
// nothing lost.
#include <algorithm>
#include <functional>

#include "faults/trial.hpp"

namespace gpusort::test {
namespace {

using Loss = Disk::Loss;
using Call = Scenario::Call;

constexpr Scenario kPlain[] = {
    {.name = "threads"},
    {.name = "uring", .io = IoChoice::kUring},
    {.name = "tmpfs", .in_place = true, .on_tmpfs = true},
    {.name = "large", .io = IoChoice::kUring, .is_large = true},
    {.name = "workers", .on_tmpfs = true, .has_workers = true},
    {.name = "zstd", .on_tmpfs = true, .codec = Compression::kZstd},
    {.name = "gzip", .on_tmpfs = true, .codec = Compression::kGzip},
};

// These take only the faults of the host's system.
constexpr Scenario kOthers[] = {
    {.name = "copy", .in_place = true, .on_tmpfs = true, .is_linked = true},
    {.name = "merge", .on_tmpfs = true, .call = Call::kMergeFiles},
    {.name = "sorter", .on_tmpfs = true, .call = Call::kSorter},
};

constexpr Scenario kDirect[] = {
    {.name = "threads", .is_large = true},
    {.name = "uring", .io = IoChoice::kUring, .is_large = true},
};

constexpr Scenario kCopies[] = {
    {.name = "resumed", .resumes = true, .in_place = true, .on_tmpfs = true, .is_linked = true},
    {.name = "steps", .in_place = true, .on_tmpfs = true, .call = Call::kSteps, .is_linked = true},
};
constexpr Scenario kSteps{
    .name = "threads", .in_place = true, .on_tmpfs = true, .verifies = true, .call = Call::kSteps};
constexpr Scenario kLargeResumable{.name = "large", .resumes = true, .is_large = true};
constexpr Scenario kResumable[] = {
    {.name = "threads", .resumes = true, .on_tmpfs = true},
    {.name = "uring",
     .io = IoChoice::kUring,
     .resumes = true,
     .in_place = true,
     .on_tmpfs = true,
     .verifies = true},
    {.name = "workers", .resumes = true, .on_tmpfs = true, .verifies = true, .has_workers = true},
    kLargeResumable,
};

class Faults : public ::testing::TestWithParam<Scenario> {
 protected:
  using Case = std::function<void(Trial&, u64 number)>;

  void SetUp() override {
    if (GetParam().io == IoChoice::kUring && uring_if_allowed() != IoChoice::kUring)
      GTEST_SKIP() << "io_uring is not allowed here";
  }

  /// How many operations `fault` could strike in the next sort.
  static u64 operations(Trial&& trial, Fault fault) {
    const Outcome outcome =
        trial.sort(fault, kUnlimited,
                   fault == Fault::kGpuError ? std::optional(BackendChoice::kGpu) : std::nullopt);
    EXPECT_FALSE(outcome.error) << outcome.message;
    return operations_seen();
  }

  static u64 affordable_cases() { return !GetParam().is_large ? 300 : GetParam().resumes ? 10 : 6; }

  /// Runs a case for each number up to `count`, or for an even sample of `most`, as scaled by
  /// `cases`. It ends at the first that fails.
  static void sweep(u64 count, const Case& run, u64 most = affordable_cases()) {
    ASSERT_GT(count, 0U);
    const u64 taken = std::min(count + 1, cases(std::min(count + 1, most)));
    Random random(count);
    for (u64 i = 0; i < taken && !HasFailure(); ++i) {
      const u64 first = i * (count + 1) / taken;
      const u64 number = first + random.below((i + 1) * (count + 1) / taken - first);
      SCOPED_TRACE("fault " + std::to_string(number) + " of " + std::to_string(count));
      Trial trial(GetParam());
      run(trial, number);
    }
    RecordProperty("operations", std::to_string(count));
    RecordProperty("cases", std::to_string(taken));
  }

  static void sweep(Fault fault, const Case& run) {
    sweep(operations(Trial(GetParam()), fault), run);
  }

  /// Expects that a sort outlives `fault`, or ends with the `allowed` error.
  static void expect_survives(Fault fault, std::optional<ErrorCode> allowed) {
    sweep(fault, [&](Trial& trial, u64 number) {
      const Outcome outcome = trial.sort(fault, number);
      EXPECT_TRUE(!outcome.error || outcome.error == allowed) << outcome.message;
      trial.expect_sound(outcome);
    });
  }

  static void expect_survives(Loss loss) {
    sweep(Fault::kStop, [&](Trial& trial, u64 number) {
      trial.crash(number, loss);
      if (GetParam().goes_on()) trial.expect_resumes();
    });
  }
};

TEST_P(Faults, TheSortSpills) {
  Trial trial(GetParam());
  const Outcome outcome = trial.sort();
  trial.expect_sound(outcome);
  EXPECT_GT(outcome.stats.spill_bytes_written, 0U);
  EXPECT_GE(outcome.stats.merge_passes, GetParam().is_large ? 1U : 2U);
}

TEST_P(Faults, IoError) { expect_survives(Fault::kIoError, ErrorCode::kIo); }
TEST_P(Faults, NoSpace) { expect_survives(Fault::kNoSpace, ErrorCode::kNoSpace); }
TEST_P(Faults, Interrupt) { expect_survives(Fault::kInterrupt, std::nullopt); }
TEST_P(Faults, ShortTransfer) { expect_survives(Fault::kShortTransfer, std::nullopt); }
TEST_P(Faults, NoMemory) { expect_survives(Fault::kNoMemory, ErrorCode::kOutOfMemory); }

TEST_P(Faults, FlippedBit) {
  expect_survives(Fault::kFlippedBit,
                  GetParam().resumes ? std::nullopt : std::optional(ErrorCode::kCorruption));
}

TEST_P(Faults, GpuGivesWayToCpu) {
  sweep(Fault::kGpuError, [](Trial& trial, u64 number) {
    const Outcome outcome = trial.sort(Fault::kGpuError, number, BackendChoice::kAuto);
    EXPECT_FALSE(outcome.error);
    const std::string note = "sorting on the CPU: the GPU failed\n";
    if (GetParam().in_steps()) {  // Each task chooses for itself.
      EXPECT_EQ(outcome.has_note(note), outcome.was_struck);
    } else {
      EXPECT_EQ(outcome.stats.backend, outcome.was_struck ? "cpu" : "gpu");
      EXPECT_EQ(outcome.notes, outcome.was_struck ? note : "");
    }
    trial.expect_sound(outcome);
  });
}

TEST_P(Faults, GpuThatWasAskedForFails) {
  sweep(Fault::kGpuError, [](Trial& trial, u64 number) {
    const Outcome outcome = trial.sort(Fault::kGpuError, number, BackendChoice::kGpu);
    EXPECT_EQ(outcome.error == ErrorCode::kGpu, outcome.was_struck);
    trial.expect_sound(outcome);
  });
}

TEST_P(Faults, PowerCut) { expect_survives(Loss::kAll); }
TEST_P(Faults, PowerCutThatKeepsNames) { expect_survives(Loss::kContents); }

class ResumeFaults : public Faults {};

TEST_P(ResumeFaults, Kill) { expect_survives(Loss::kNothing); }

// The second sort relies on what the first has written and perhaps not synced.
TEST_P(ResumeFaults, KillThenPowerCut) {
  const u64 count = operations(Trial(GetParam()), Fault::kStop);
  Random random(1);
  sweep(count, [&](Trial& trial, u64 number) {
    trial.crash(number, Loss::kNothing);
    if (!trial.is_finished()) trial.crash(random.below(count - number + 16), Loss::kAll);
    trial.expect_resumes();
  });
}

TEST_P(ResumeFaults, IoErrorWhileResuming) {
  constexpr u64 kChangesFromRename = 7;
  const u64 changes = operations(Trial(GetParam()), Fault::kStop);
  for (const u64 kill : {changes * 3 / 4, changes - kChangesFromRename}) {
    Trial first(GetParam());
    first.crash(kill, Loss::kNothing);
    sweep(operations(std::move(first), Fault::kIoError), [&](Trial& trial, u64 number) {
      trial.crash(kill, Loss::kNothing);
      const Outcome outcome = trial.sort(Fault::kIoError, number);
      EXPECT_FALSE(outcome.has_note("starting over")) << outcome.notes;
      trial.expect_sound(outcome);
    });
  }
}

class SystemFaults : public Faults {};

TEST_P(SystemFaults, IoError) { expect_survives(Fault::kIoError, ErrorCode::kIo); }
TEST_P(SystemFaults, NoSpace) { expect_survives(Fault::kNoSpace, ErrorCode::kNoSpace); }
TEST_P(SystemFaults, Interrupt) { expect_survives(Fault::kInterrupt, std::nullopt); }
TEST_P(SystemFaults, ShortTransfer) { expect_survives(Fault::kShortTransfer, std::nullopt); }
TEST_P(SystemFaults, NoMemory) { expect_survives(Fault::kNoMemory, ErrorCode::kOutOfMemory); }

TEST_P(SystemFaults, PowerCut) {
  if (GetParam().call == Call::kSorter) GTEST_SKIP() << "a Sorter keeps no file";
  expect_survives(Loss::kAll);
}

// The copy is the last few of a sort's operations, and each of them fails once.
class CopyFaults : public Faults {
 protected:
  static void sweep_end(Fault fault, const Case& run) {
    constexpr u64 kLastOperations = 60;
    const u64 count = operations(Trial(GetParam()), fault);
    const u64 swept = std::min(count, kLastOperations);
    sweep(swept, [&](Trial& trial, u64 before_end) { run(trial, count - before_end); });
  }
};

TEST_P(CopyFaults, Errors) {
  for (const Fault fault : {Fault::kIoError, Fault::kNoSpace})
    sweep_end(fault,
              [&](Trial& trial, u64 number) { trial.expect_sound(trial.sort(fault, number)); });
}

TEST_P(CopyFaults, Crashes) {
  for (const Loss loss : {Loss::kNothing, Loss::kContents, Loss::kAll}) {
    sweep_end(Fault::kStop, [&](Trial& trial, u64 number) {
      trial.crash(number, loss);
      trial.expect_resumes();
    });
  }
}

class DirectFaults : public Faults {};

TEST_P(DirectFaults, RefusedTransfersGoThroughTheCache) {
  if (operations(Trial(GetParam()), Fault::kDirectRefused) == 0)
    GTEST_SKIP() << "the temporary folder has no O_DIRECT";
  expect_survives(Fault::kDirectRefused, std::nullopt);
}

class HoleFaults : public Faults {};

// A hole that comes before its checkpoint shows at only a few numbers, which a sample would miss.
TEST_P(HoleFaults, PowerCutLateInTheMerge) {
  const u64 count = operations(Trial(GetParam()), Fault::kStop);
  const auto run = [&](Trial& trial, u64 before_end) {
    trial.crash(count - before_end, Loss::kAll);
    trial.expect_resumes();
  };
  sweep(count / 3, run, count);
}

std::string name_of(const ::testing::TestParamInfo<Scenario>& test) { return test.param.name; }

INSTANTIATE_TEST_SUITE_P(Plain, Faults, ::testing::ValuesIn(kPlain), name_of);
INSTANTIATE_TEST_SUITE_P(Resumable, Faults, ::testing::ValuesIn(kResumable), name_of);
INSTANTIATE_TEST_SUITE_P(, ResumeFaults, ::testing::ValuesIn(kResumable), name_of);
INSTANTIATE_TEST_SUITE_P(Steps, Faults, ::testing::Values(kSteps), name_of);
INSTANTIATE_TEST_SUITE_P(Steps, ResumeFaults, ::testing::Values(kSteps), name_of);
INSTANTIATE_TEST_SUITE_P(, SystemFaults, ::testing::ValuesIn(kOthers), name_of);
INSTANTIATE_TEST_SUITE_P(, CopyFaults, ::testing::ValuesIn(kCopies), name_of);
INSTANTIATE_TEST_SUITE_P(, DirectFaults, ::testing::ValuesIn(kDirect), name_of);
INSTANTIATE_TEST_SUITE_P(, HoleFaults, ::testing::Values(kLargeResumable), name_of);

}  // namespace
}  // namespace gpusort::test
