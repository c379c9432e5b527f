#include "gpusort/gpusort.h"

#include <array>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

struct CApi : ::testing::Test {
  CApi() { EXPECT_EQ(gpusort_options_create(&options), GPUSORT_OK); }
  CApi(const CApi&) = delete;
  CApi& operator=(const CApi&) = delete;
  ~CApi() override {
    gpusort_sorter_destroy(sorter);
    gpusort_options_destroy(options);
    gpusort_layout_destroy(layout);
  }

  Scratch scratch;
  gpusort_layout* layout = nullptr;
  gpusort_options* options = nullptr;
  gpusort_sorter* sorter = nullptr;
};

TEST_F(CApi, SortsChecksAndMergesFiles) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_LINES, 0, &layout), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_add_key(layout, "2n"), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set(layout, GPUSORT_SEPARATOR, ':'), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_add_header_prefix(layout, "#"), GPUSORT_OK);
  const std::string input = scratch.write("in", "#\na:10\nb:9\n");
  const std::string output = scratch.path("out");
  const std::array paths = {input.c_str(), output.c_str(), output.c_str()};

  u64 disorder = 0;
  EXPECT_EQ(gpusort_check_file(paths[0], layout, nullptr, &disorder), GPUSORT_OK);
  EXPECT_EQ(disorder, 3U);
  gpusort_stats stats{};
  EXPECT_EQ(gpusort_sort_files(paths.data(), 1, paths[1], layout, options, &stats), GPUSORT_OK);
  EXPECT_EQ(stats.records_out, 2U);
  EXPECT_EQ(gpusort_merge_files(&paths[1], 2, paths[1], layout, options, nullptr), GPUSORT_OK);
  EXPECT_EQ(scratch.read("out"), "#\nb:9\nb:9\na:10\na:10\n");
}

TEST_F(CApi, KeepsTheEndOfEachGroupInAFileOfItsOwn) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_CSV, 0, &layout), GPUSORT_OK);
  for (const char* key : {"k", "v"}) ASSERT_EQ(gpusort_layout_add_key(layout, key), GPUSORT_OK);
  for (const auto setting : {GPUSORT_GROUP_KEYS, GPUSORT_KEEP_LAST, GPUSORT_SPLIT_GROUPS})
    ASSERT_EQ(gpusort_layout_set(layout, setting, 1), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set(layout, GPUSORT_PER_GROUP, 2), GPUSORT_OK);
  const std::string input = scratch.write("in", "k,v\na,3\nb,1\na,1\na,2\n");
  const char* path = input.c_str();
  EXPECT_EQ(gpusort_sort_files(&path, 1, scratch.path("{}").c_str(), layout, options, nullptr),
            GPUSORT_OK);
  EXPECT_EQ(scratch.read("a") + scratch.read("b"), "k,v\na,2\na,3\nk,v\nb,1\n");

  EXPECT_EQ(gpusort_sorter_create(layout, options, &sorter), GPUSORT_INVALID_ARGUMENT);
  EXPECT_TRUE(std::string_view(gpusort_last_error()).starts_with("GPUSORT_SPLIT_GROUPS"));
}

TEST_F(CApi, ReadsCellsAsItIsTold) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_CSV, 0, &layout), GPUSORT_OK);
  const std::array sizes = {"S", "M,1", "L"};
  ASSERT_EQ(gpusort_layout_set_list(layout, sizes.data(), sizes.size()), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_add_key(layout, "size:listed:nulls-first"), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_add_key(layout, "day:date"), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_add_null(layout, "?"), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set_date_format(layout, "%d_%m"), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set(layout, GPUSORT_QUOTE, '\''), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set(layout, GPUSORT_ESCAPE, '^'), GPUSORT_OK);
  const std::string input = scratch.write("in", "size,day\nL,1_1\n'M,1',1_2\nM^,1,2_1\n?,1_1\n");
  const char* path = input.c_str();
  EXPECT_EQ(gpusort_sort_files(&path, 1, path, layout, options, nullptr), GPUSORT_OK);
  EXPECT_EQ(scratch.read("in"), "size,day\n?,1_1\nM^,1,2_1\n'M,1',1_2\nL,1_1\n");
}

TEST_F(CApi, SortsAGenomeFileThatIsPushed) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_SAM, 0, &layout), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_create(layout, options, &sorter), GPUSORT_OK);
  const std::string lines = "@SQ\tSN:b\n@SQ\tSN:a\nx\t4\t*\t0\ny\t0\ta\t5\nz\t0\tb\t7";
  ASSERT_EQ(gpusort_sorter_push(sorter, lines.data(), lines.size()), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_finish(sorter), GPUSORT_OK);
  std::string result;
  for (gpusort_batch batch{}; gpusort_sorter_pull(sorter, &batch) == GPUSORT_OK && batch.bytes > 0;)
    result.append(static_cast<const char*>(batch.data), batch.bytes);
  EXPECT_EQ(
      result,
      "@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:b\n@SQ\tSN:a\nz\t0\tb\t7\ny\t0\ta\t5\nx\t4\t*\t0\n");
}

TEST_F(CApi, PullsIntoTheCallersMemory) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_LINES, 0, &layout), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_create(layout, options, &sorter), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_push(sorter, "longest\nb\na\n", 12), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_finish(sorter), GPUSORT_OK);
  std::string target(12, '.');
  gpusort_batch batch{};
  ASSERT_EQ(gpusort_sorter_pull_into(sorter, target.data(), 7, &batch), GPUSORT_OK);
  EXPECT_EQ(std::pair(batch.bytes, batch.records), std::pair(size_t{4}, size_t{2}));
  EXPECT_EQ(gpusort_sorter_pull_into(sorter, &target[4], 7, &batch), GPUSORT_INVALID_ARGUMENT);
  EXPECT_NE(std::string(gpusort_last_error()).find("of 8 or more"), std::string::npos);
  ASSERT_EQ(gpusort_sorter_pull_into(sorter, &target[4], 8, &batch), GPUSORT_OK);
  EXPECT_EQ(target, "a\nb\nlongest\n");
}

TEST_F(CApi, WritesEachCompression) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_LINES, 0, &layout), GPUSORT_OK);
  const std::string input = scratch.write("in", "b\na\n");
  const char* path = input.c_str();
  for (const auto& [compression, magic] : {std::pair{GPUSORT_COMPRESSION_NONE, "a\nb\n"},
                                           {GPUSORT_COMPRESSION_ZSTD, "\x28\xB5\x2F\xFD"},
                                           {GPUSORT_COMPRESSION_GZIP, "\x1F\x8B"},
                                           {GPUSORT_COMPRESSION_XZ, "\xFD\x37zXZ"},
                                           {GPUSORT_COMPRESSION_BZIP2, "BZh"},
                                           {GPUSORT_COMPRESSION_LZ4, "\x04\x22\x4D\x18"}}) {
    ASSERT_EQ(gpusort_layout_set(layout, GPUSORT_OUTPUT_COMPRESSION, compression), GPUSORT_OK);
    ASSERT_EQ(gpusort_sort_files(&path, 1, scratch.path("out").c_str(), layout, options, nullptr),
              GPUSORT_OK);
    EXPECT_TRUE(scratch.read("out").starts_with(magic)) << compression;
  }
  EXPECT_EQ(gpusort_layout_set(layout, GPUSORT_OUTPUT_COMPRESSION, GPUSORT_COMPRESSION_LZ4 + 1),
            GPUSORT_INVALID_ARGUMENT);
}

TEST_F(CApi, RunsTheStepsOfACluster) {
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_LINES, 0, &layout), GPUSORT_OK);
  const std::string input = scratch.write("in", "c\nb\na\n");
  const char* path = input.c_str();
  gpusort_stats stats{};
  const auto run = [&](gpusort_step step, u64 part, u64 parts) {
    return gpusort_run_step(&path, 1, scratch.path("out").c_str(), layout,
                            scratch.path("work").c_str(), step, part, parts, options, &stats);
  };
  EXPECT_EQ(run(GPUSORT_STEP_RUNS, 0, 2), GPUSORT_OK);
  EXPECT_EQ(run(GPUSORT_STEP_MERGE, 0, 1), GPUSORT_INVALID_ARGUMENT);
  EXPECT_EQ(run(GPUSORT_STEP_RUNS, 1, 2), GPUSORT_OK);
  EXPECT_EQ(run(GPUSORT_STEP_MERGE, 0, 1), GPUSORT_OK);
  EXPECT_EQ(run(GPUSORT_STEP_FINISH, 0, 0), GPUSORT_OK);
  EXPECT_EQ(stats.runs, 2U);
  EXPECT_EQ(scratch.read("out"), "a\nb\nc\n");
}

TEST_F(CApi, FailuresAreStatusesWithMessages) {
  EXPECT_EQ(gpusort_sorter_finish(nullptr), GPUSORT_INVALID_ARGUMENT);
  EXPECT_EQ(gpusort_options_set(options, GPUSORT_BACKEND, 3), GPUSORT_INVALID_ARGUMENT);
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_FIXED, 4, &layout), GPUSORT_OK);
  EXPECT_EQ(gpusort_layout_add_key(layout, "0:u33"), GPUSORT_INVALID_ARGUMENT);
  EXPECT_NE(std::string(gpusort_last_error()).find("u33"), std::string::npos);
  gpusort_layout* wide = nullptr;
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_BED, 0, &wide), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_set(wide, GPUSORT_COUNT, 1), GPUSORT_OK);
  const char* missing = "/no/such/file";
  EXPECT_EQ(gpusort_sort_files(&missing, 1, "-", wide, nullptr, nullptr), GPUSORT_INVALID_ARGUMENT);
  EXPECT_STREQ(gpusort_last_error(), "GPUSORT_COUNT cannot be used with genome files");
  gpusort_layout_destroy(wide);
  EXPECT_EQ(gpusort_sort_files(&missing, 1, "-", layout, nullptr, nullptr), GPUSORT_IO);

  ASSERT_EQ(gpusort_sorter_create(layout, options, &sorter), GPUSORT_OK);
  gpusort_batch batch{};
  EXPECT_EQ(gpusort_sorter_pull(sorter, &batch), GPUSORT_WRONG_ORDER);
  EXPECT_EQ(gpusort_sorter_push(sorter, nullptr, 4), GPUSORT_INVALID_ARGUMENT);
  EXPECT_EQ(gpusort_sorter_cancel(sorter), GPUSORT_OK);
  EXPECT_EQ(gpusort_sorter_push(sorter, "abcd", 4), GPUSORT_CANCELLED);
}

TEST_F(CApi, AProgressCallbackCanCancel) {
  u64 seen = 0;
  const auto cancel = [](void* context, gpusort_phase, u64 bytes, u64) {
    *static_cast<u64*>(context) = bytes;
    return 1;
  };
  ASSERT_EQ(gpusort_options_on_progress(options, cancel, &seen), GPUSORT_OK);
  ASSERT_EQ(gpusort_layout_create(GPUSORT_FORMAT_NUL_LINES, 0, &layout), GPUSORT_OK);
  ASSERT_EQ(gpusort_sorter_create(layout, options, &sorter), GPUSORT_OK);
  EXPECT_EQ(gpusort_sorter_push(sorter, "ab", 3), GPUSORT_OK);
  EXPECT_EQ(gpusort_sorter_finish(sorter), GPUSORT_CANCELLED);
  EXPECT_EQ(seen, 3U);
}

}  // namespace

}  // namespace gpusort::test
