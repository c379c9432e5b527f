// The flags of 0.1 whose effect no output shows. tests/released/flags.txt has all the others.
#include <gtest/gtest.h>

#include "ext/flags.hpp"
#include "ext/parser.hpp"

namespace gpusort::cli {
namespace {

Command command_with(const std::string& flag) { return parse_command(std::vector{flag}); }

TEST(ReleasedFlags, SetTheOptionsThatTheyDid) {
  EXPECT_TRUE(command_with("--verify").options.verify());
  EXPECT_FALSE(command_with("--no-sync").options.sync());
  EXPECT_EQ(command_with("--gpu-memory=65536").options.gpu_memory(), 64U << 20);
  EXPECT_EQ(command_with("--devices=2,0").devices, (std::vector{2, 0}));
  EXPECT_EQ(command_with("--backend=a").options.backend(), BackendChoice::kAuto);
  EXPECT_EQ(command_with("--backend=c").options.backend(), BackendChoice::kCpu);
  EXPECT_EQ(command_with("--io=a").options.io(), IoChoice::kAuto);
  EXPECT_EQ(command_with("--staging=a").options.staging(), StagingChoice::kAuto);
  EXPECT_EQ(command_with("--staging=w").options.staging(), StagingChoice::kWriteCombined);
  EXPECT_EQ(command_with("--staging=p").options.staging(), StagingChoice::kPlain);
}

TEST(ReleasedFlags, ALaterChoiceTakesOverNoAbbreviation) {
  const Flag flag{.name = "format", .value = "ndjson|npy|jsonl|json"};
  EXPECT_EQ(flag.choice_named("n"), "npy");
  EXPECT_EQ(flag.choice_named("nd"), "ndjson");
  EXPECT_EQ(flag.choice_named("json"), "json");
  EXPECT_THROW(std::ignore = flag.choice_named("j"), Error);
}

}  // namespace
}  // namespace gpusort::cli
