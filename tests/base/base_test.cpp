#include <filesystem>

#include "base/machine.hpp"
#include "base/slurm.hpp"
#include "base/task_group.hpp"
#include "support/played_slurm_job.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

TEST(Text, EscapesAllThatCouldBreakALine) {
  EXPECT_EQ(printable("a\nb\x1b[2J\\\xff caf\xc3\xa9 \xc2\x9b"),
            "a\\nb\\x1b[2J\\\\\\xff caf\xc3\xa9 \\xc2\\x9b");
  EXPECT_EQ(json_string("\"\\\n\xff\xc3\xa9"), "\"\\\"\\\\\\u000a\\ufffd\xc3\xa9\"");
}

TEST(Text, ReadsAndWritesSizes) {
  EXPECT_EQ(parse_size("8b", 1024), 8);
  EXPECT_EQ(parse_size("8", 1024), 8192);
  EXPECT_EQ(parse_size("1.5g"), 3 * kGiB / 2);
  EXPECT_EQ(parse_size("10GB"), 10'000'000'000);
  for (const char* bad : {"", "G", "-1", "1X", "1.2.3", "16E", "1 K"}) {
    EXPECT_THROW(std::ignore = parse_size(bad), Error) << bad;
  }
  EXPECT_EQ(format_size(1023), "1023 B");
  EXPECT_EQ(format_size(1536 * kMiB), "1.5 GiB");
}

class Machine : public ::testing::Test {
 protected:
  void put(const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root.path(path)).parent_path());
    root.write(path, text);
  }
  Scratch root;
};

TEST_F(Machine, AnAncestorsLimitsBindAndItsPageCacheIsFree) {
  put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(available_memory(root.folder()), 8000 * kKiB);
  put("proc/self/cgroup", "0::/a/b\n");
  put("sys/fs/cgroup/a/b/memory.max", "max\n");
  put("sys/fs/cgroup/a/memory.max", "5000\n");
  put("sys/fs/cgroup/a/memory.current", "3000\n");
  put("sys/fs/cgroup/a/memory.stat", "anon 2000\ninactive_file 600\nactive_file 400\n");
  put("sys/fs/cgroup/a/cpu.max", "50000 100000\n");
  EXPECT_EQ(available_memory(root.folder()), 3000);
  EXPECT_EQ(available_threads(root.folder()), 1);
}

TEST_F(Machine, ReadsVersionOneCgroupsBesideVersionTwo) {
  put("proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n0::/\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_memory(root.folder()), 7000);
  EXPECT_EQ(available_threads(root.folder()), 1);
}

TEST_F(Machine, TheThrottlingLimitBindsLikeTheHardOne) {
  put("proc/self/cgroup", "0::/a/b\n");
  put("sys/fs/cgroup/a/b/memory.high", "max\n");
  put("sys/fs/cgroup/a/b/memory.max", "9000\n");
  put("sys/fs/cgroup/a/memory.high", "5000\n");
  put("sys/fs/cgroup/a/memory.current", "1000\n");
  EXPECT_EQ(available_memory(root.folder()), 4000);
  put("sys/fs/cgroup/a/memory.current", "6000\n");
  EXPECT_EQ(available_memory(root.folder()), 0);
}

TEST_F(Machine, ABoundIsNamedAfterTheLimitThatBinds) {
  const auto name_in = [&](const std::string& cgroup) {
    put("proc/self/cgroup", "0::/" + cgroup + '\n');
    return memory_bound(root.folder()).name;
  };
  const PlayedSlurmJob job(100);
  put("proc/meminfo", "MemAvailable: 8000 kB\n");
  put("sys/fs/cgroup/loose/memory.max", "90000000\n");
  put("sys/fs/cgroup/a/memory.max", "5000\n");
  put("sys/fs/cgroup/a/step/memory.max", "5000\n");
  put("sys/fs/cgroup/b/memory.max", "5000\n");
  EXPECT_EQ(name_in("loose"), name_in(""));
  EXPECT_EQ(name_in("a/step"), name_in("a"));
  EXPECT_NE(name_in("a"), name_in("b"));
  EXPECT_NE(name_in("a"), name_in(""));

  put("proc/meminfo", "MemAvailable: 8000000 kB\n");
  EXPECT_EQ(name_in(""), "slurm-" + slurm_job().id);
  EXPECT_EQ(memory_bound(root.folder()).available, 100 * kMiB);
}

TEST(Slurm, ReadsTheLimitOfANodeOrOfItsCpusOrGpus) {
  const auto limit = [](const PlayedSlurmJob::Variables& variables) {
    const PlayedSlurmJob job(variables);
    return slurm_job().memory_bytes;
  };
  EXPECT_EQ(limit({}), kUnlimited);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_NODE", "300"}, {"SLURM_CPUS_ON_NODE", "4"}}), 300 * kMiB);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_NODE", "2G"}}), 2 * kGiB);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_CPU", "100"}}), 100 * kMiB);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_CPU", "100"},
                   {"SLURM_CPUS_ON_NODE", "4"},
                   {"SLURM_CPUS_PER_TASK", "2"}}),
            400 * kMiB);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_CPU", "100"}, {"SLURM_JOB_CPUS_PER_NODE", "8(x2),6"}}),
            600 * kMiB);
  EXPECT_EQ(limit({{"SLURM_MEM_PER_GPU", "100"}, {"SLURM_GPUS_ON_NODE", "2"}}), 200 * kMiB);
  for (const char* none : {"0", "", "lots", "-5", "99999999999999999999"}) {
    EXPECT_EQ(limit({{"SLURM_MEM_PER_NODE", none}}), kUnlimited) << none;
    EXPECT_EQ(limit({{"SLURM_MEM_PER_CPU", none}, {"SLURM_CPUS_ON_NODE", "4"}}), kUnlimited)
        << none;
  }
}

TEST(ThreadPool, NestedLoopsVisitEverythingOnceAndPassOnFailures) {
  ThreadPool pool(3);
  std::vector<int> visits(400);
  pool.for_each(20, [&](u64 i) { pool.for_each(20, [&](u64 j) { ++visits[20 * i + j]; }); });
  EXPECT_EQ(visits, std::vector<int>(400, 1));
  const auto fail_once = [](u64 i) {
    if (i == 7) throw std::range_error("seven");
  };
  EXPECT_THROW(pool.for_each(20, fail_once), std::range_error);
}

TEST(TaskGroup, SkipsWorkAfterAFailureYetFreesWhatItOwns) {
  ThreadPool pool(1);
  const auto owned = std::make_shared<bool>(false);
  TaskGroup group;
  group.run(pool, [] { throw std::range_error("first"); });
  group.run(pool, [owned] { *owned = true; });
  EXPECT_THROW(group.wait(), std::range_error);
  EXPECT_FALSE(*owned);
  EXPECT_EQ(owned.use_count(), 1);
}

}  // namespace
}  // namespace gpusort::test
