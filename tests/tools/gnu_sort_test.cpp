// Random command lines give the bytes and the exit status of the system's GNU sort.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "ext/parser.hpp"
#include "ext/run.hpp"
#include "support/hostile_lines.hpp"

namespace gpusort::test {
namespace {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments front, const Arguments& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

int run_gnu_sort(Arguments arguments) {
  arguments.insert(arguments.begin(), "sort");
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  std::string locale = "LC_ALL=C";
  char* environment[] = {locale.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "sort", &actions, nullptr, pointers.data(), environment) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::vector<std::string> split(const std::string& text, char terminator) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line, terminator);)
    lines.push_back(line + terminator);
  return lines;
}

/// Puts in front of each of `firsts` how many lines of `all` there are until the next of them.
std::vector<std::string> with_counts(std::vector<std::string> firsts,
                                     const std::vector<std::string>& all) {
  auto begin = all.begin();
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const auto end = i + 1 < firsts.size() ? std::find(begin, all.end(), firsts[i + 1]) : all.end();
    std::ostringstream counted;
    counted << std::setw(7) << end - std::exchange(begin, end) << ' ' << firsts[i];
    firsts[i] = counted.str();
  }
  return firsts;
}

class GnuSort : public BackendTest {
 protected:
  void compare_cases(u64 first_seed) {
    for (u64 i = 0; i < cases(1000) && !HasFailure(); ++i) {
      SCOPED_TRACE(first_seed + i);
      Random random(first_seed + i);
      compare(random);
    }
  }

 private:
  void compare(Random& random) {
    HostileLines hostile(random);
    Arguments flags = hostile.flags();
    if (random.one_in(2)) flags.emplace_back(random.pick({"-s", "-s", "-u"}));
    const u64 max_lines =
        random.pick<u64>({4, 12, 12, 40, 40, 300, random.one_in(10) ? 6000U : 9U});
    const auto mode = random.pick<char>({'s', 's', 's', 's', 's', 's', 'm', 'm', 'C'});

    Arguments files;
    for (u64 count = mode == 'C' ? 1 : 1 + random.below(mode == 'm' ? 6 : 3);
         files.size() < count;) {
      files.push_back(scratch.write(std::to_string(files.size()), hostile.file(max_lines)));
      if (mode != 's' && !random.one_in(4)) {
        run_gnu_sort(hostile.flags() + Arguments{files.back(), "-o", files.back()});
      }
    }
    if (mode != 's') flags.push_back({'-', mode});
    SCOPED_TRACE(printable(join(flags, " ")));
    const Arguments tuning = draw_tuning(random, max_lines);
    if (mode == 'C') {
      EXPECT_EQ(run_ours(flags + files + tuning), run_gnu_sort(flags + files));
    } else {
      compare_outputs(random, flags + files, tuning, hostile.terminator(), mode == 's');
    }
  }

  void compare_outputs(Random& random, const Arguments& common, Arguments ours, char terminator,
                       bool is_sort) {
    const auto gnu_lines = [&](const Arguments& more) {
      const int status = run_gnu_sort(common + more + Arguments{"-o", scratch.path("expected")});
      EXPECT_TRUE(status == 0 || status == 2) << "GNU sort must be installed";
      return status == 0 ? std::optional(split(scratch.read("expected"), terminator))
                         : std::nullopt;
    };
    const bool counts = std::ranges::count(common, "-u") == 0 && random.one_in(5);
    std::optional<Arguments> lines = gnu_lines(counts ? Arguments{"-u"} : Arguments{});
    if (lines && counts) lines = with_counts(*lines, gnu_lines({"-s"}).value_or(Arguments{}));
    if (counts) ours.emplace_back("--count");
    if (lines && random.one_in(6)) {
      const u64 limit = random.below(random.one_in(2) ? 4 : lines->size() + 2);
      lines->resize(std::min<u64>(limit, lines->size()));
      ours.push_back("--limit=" + std::to_string(limit));
    }
    if (is_sort && random.one_in(3)) ours.emplace_back("--verify");

    SCOPED_TRACE(join(ours, " "));
    ASSERT_EQ(run_ours(common + ours + Arguments{"-o", scratch.path("out")}), lines ? 0 : 2)
        << error_;
    if (lines) {
      EXPECT_TRUE(same_bytes(scratch.read("out"), join(*lines)));
    }
  }

  Arguments draw_tuning(Random& random, u64 max_lines) const {
    Arguments tuning = {"--format=lines",
                        "--no-sync",
                        "-S64M",
                        "-T" + scratch.folder(),
                        GetParam() == BackendChoice::kGpu ? "--backend=gpu" : "--backend=cpu",
                        random.pick({"--parallel=1", "--parallel=3"})};
    if (random.one_in(4)) return tuning;
    tuning.emplace_back(random.pick({"--run-memory=0", "--run-memory=0", "--run-memory=8M"}));
    if (random.one_in(4)) tuning.emplace_back("--spill-compression=zstd");
    const u64 size = max_lines <= 12 && random.one_in(3) ? 1 : max_lines * (2 + random.below(30));
    return tuning + Arguments{"--run-size=" + std::to_string(size + random.below(size)) + 'b'};
  }

  int run_ours(const Arguments& arguments) {
    try {
      cli::Command command = cli::parse_command(arguments);
      cli::settle_inputs(command);
      command.verbatim = true;  // Random bytes may start as UTF-16 does.
      return cli::run(command);
    } catch (const Error& error) {
      error_ = error.what();
      return error.code() == ErrorCode::kInvalidArgument ? 2 : -1;
    }
  }

  std::string error_;
};

// In parts, so that they run side by side.
TEST_P(GnuSort, FirstPart) { compare_cases(1'000'000); }
TEST_P(GnuSort, SecondPart) { compare_cases(2'000'000); }
TEST_P(GnuSort, ThirdPart) { compare_cases(3'000'000); }
TEST_P(GnuSort, FourthPart) { compare_cases(4'000'000); }

GPUSORT_ON_BOTH_BACKENDS(GnuSort);

}  // namespace
}  // namespace gpusort::test
