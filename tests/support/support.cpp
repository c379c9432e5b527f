#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "gpu/gpu_backend.hpp"
#include "io/engine.hpp"

namespace gpusort::test {

namespace fs = std::filesystem;

Scratch::Scratch(const std::string& parent)
    : folder_(fs::canonical(parent) / "gpusort-test-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  std::string bytes(fs::file_size(path(name)), '\0');
  std::ifstream(path(name), std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::vector<std::string> Scratch::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string Random::bytes(u64 size) {
  std::string bytes(size, '\0');
  for (u64 i = 0; i < size; i += 8) {
    const u64 word = bits();
    std::memcpy(&bytes[i], &word, std::min<u64>(8, size - i));
  }
  return bytes;
}

std::string Random::text(u64 size, std::string_view alphabet) {
  std::string text(size, '\0');
  for (char& letter : text) letter = alphabet[below(alphabet.size())];
  return text;
}

u64 cases(u64 usual) {
  const char* scale = std::getenv("GPUSORT_TEST_SCALE");
  if (scale == nullptr) return usual;
  return static_cast<u64>(std::ceil(static_cast<double>(usual) * std::strtod(scale, nullptr)));
}

std::string join(const std::vector<std::string>& records, std::string_view after) {
  std::string joined;
  for (const std::string& record : records) joined.append(record).append(after);
  return joined;
}

std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string pull_all(Sorter& sorter) {
  std::string bytes;
  while (const std::optional<SortedBatch> batch = sorter.pull()) bytes += text_of(batch->bytes());
  return bytes;
}

IoChoice uring_if_allowed() {
  try {
    std::ignore = make_uring_engine();
    return IoChoice::kUring;
  } catch (const Error&) {
    return IoChoice::kThreads;
  }
}

::testing::AssertionResult same_bytes(const std::string& actual, const std::string& expected) {
  if (actual == expected) return ::testing::AssertionSuccess();
  const std::size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  return ::testing::AssertionFailure()
         << "got " << actual.size() << " bytes for " << expected.size() << "; at byte " << at
         << " got '" << printable(actual.substr(at, 40)) << "' for '"
         << printable(expected.substr(at, 40)) << "'";
}

void BackendTest::SetUp() {
  if (GetParam() == BackendChoice::kGpu) require_gpu();
}

void BackendTest::require_gpu() {
  try {
    std::ignore = start_gpu();
  } catch (const Error& missing) {
    if (std::getenv("GPUSORT_REQUIRE_GPU") != nullptr) FAIL() << missing.what();
    GTEST_SKIP() << missing.what();
  }
}

Options BackendTest::options() const {
  return Options()
      .set_backend(GetParam())
      .set_sync(false)
      .set_memory(kGiB)
      .set_gpu_memory(kGiB)
      .set_run_memory(0)
      .add_temp_dir(scratch.folder());
}

std::string BackendTest::sorted(const std::string& input, const Layout& layout,
                                const Options& options) {
  stats = sort_files({scratch.write("in", input)}, scratch.path("out"), layout, options);
  EXPECT_EQ(stats.backend, GetParam() == BackendChoice::kGpu ? "gpu" : "cpu");
  return scratch.read("out");
}

}  // namespace gpusort::test
