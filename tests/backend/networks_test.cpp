// By the zero-one principle, a network that sorts every input of zeros and ones sorts everything.
#include "backend/networks.hpp"

#include <algorithm>
#include <functional>

#include "backend/merge_path.hpp"
#include "cpu/bitonic.hpp"
#include "support/oracle.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

using Network = std::function<void(std::vector<u64>&)>;

void expect_sorts(const Network& network, u32 max_exhaustive, u32 max_size) {
  const auto sorts = [&](std::vector<u64> elements) {
    std::vector<u64> expected = elements;
    std::ranges::sort(expected);
    network(elements);
    return elements == expected;
  };
  Random random(1);
  for (u32 size = 0; size <= max_size; size += size < 300 || size > max_size - 40 ? 1 : 13) {
    std::vector<u64> elements(size);
    for (u32 pattern = 0; size <= max_exhaustive && pattern < 1U << size; ++pattern) {
      for (u32 i = 0; i < size; ++i) elements[i] = pattern >> i & 1;
      ASSERT_TRUE(sorts(elements)) << size << " elements, pattern " << pattern;
    }
    for (u64& element : elements) element = random.one_in(9) ? ~u64{0} : random.bits();
    ASSERT_TRUE(sorts(elements)) << size << " random elements";
  }
}

template <u32 kCapacity>
void odd_even(std::vector<u64>& elements) {
  u64 array[kCapacity] = {};
  std::ranges::copy(elements, array);
  odd_even_sort(array, static_cast<u32>(elements.size()), std::less{});
  std::copy_n(array, elements.size(), elements.begin());
}

TEST(Networks, OddEven) {
  expect_sorts(odd_even<kTinyGroup>, kTinyGroup, kTinyGroup);
  expect_sorts(odd_even<32>, 16, 32);
}

TEST(Networks, BitonicStepsAsTheGpuRunsThem) {
  const auto network = [](std::vector<u64>& elements) {
    const auto size = static_cast<u32>(elements.size());
    for_each_bitonic_step(size, [&](const BitonicStep& step) {
      for (u32 comparator = 0; step.low(comparator) < size; ++comparator) {
        const u32 low = step.low(comparator);
        const u32 high = low ^ step.mask;
        if (high < size && elements[high] < elements[low]) std::swap(elements[low], elements[high]);
      }
    });
  };
  expect_sorts(network, 16, 2048);
}

TEST(Networks, VectorBitonicOnEveryInstructionSet) {
  for (const VectorNetwork sort : vector_networks()) {
    const auto network = [sort](std::vector<u64>& elements) {
      const auto size = static_cast<u32>(elements.size());
      elements.resize(size + kMaxLanes);
      sort(elements.data(), size);
      elements.resize(size);
    };
    expect_sorts(network, 17, 2048);
  }
}

TEST(MergePath, AnySplitGivesTheWholeMerge) {
  Random random(2);
  for (u32 round = 0; round < 500; ++round) {
    std::vector<u64> source(random.below(30));
    for (u64& element : source) element = random.bits();
    const auto size = static_cast<u32>(source.size());
    const MergeRanges ranges{0, static_cast<u32>(random.below(size + 1)), size};
    std::sort(source.begin(), source.begin() + ranges.middle);
    std::sort(source.begin() + ranges.middle, source.end());
    std::vector<u64> merged(size);
    for (u32 from = 0, to = 0; from < size; from = to) {
      to = std::min(size, from + 1 + static_cast<u32>(random.below(5)));
      merge_part(
          ranges, from, to, [&](u32 a, u32 b) { return source[a] < source[b]; },
          [&](u32 place, u32 taken) { merged[place] = source[taken]; });
    }
    std::ranges::sort(source);
    ASSERT_EQ(merged, source);
  }
}

/// The networks where they run. Each group ties on its first word, so a network must finish it.
class NetworksInPlace : public BackendTest {
 protected:
  void add_group(const std::vector<u8>& values) {
    const std::string name = random_.bytes(8);
    for (const u8 value : values) records_ += name + static_cast<char>(value) + random_.bytes(3);
  }

  void check() {
    const FixedOrder order{12, {Key::bytes(0, 9)}};
    EXPECT_TRUE(same_bytes(sorted(records_, order.layout(), options()), order.sorted(records_)));
  }

 private:
  Random random_{3};
  std::string records_;
};

TEST_P(NetworksInPlace, SortAllZerosAndOnes) {
  for (u32 size = 1; size <= 12; ++size) {
    for (u32 pattern = 0; pattern < 1U << size; ++pattern) {
      std::vector<u8> values(size);
      for (u32 i = 0; i < size; ++i) values[i] = pattern >> i & 1;
      add_group(values);
    }
  }
  check();
}

TEST_P(NetworksInPlace, SortRandomGroupsOfEverySizeClass) {
  Random random(4);
  for (u32 size = 13; size < 2200; size += size < 140 || (size > 2040 && size < 2056) ? 1 : 19) {
    const std::string values = random.bytes(size);
    add_group({values.begin(), values.end()});
  }
  check();
}

TEST_P(NetworksInPlace, LeaveHundredsOfLargeGroupsToFurtherRounds) {
  Random random(5);
  for (u32 group = 0; group < 300; ++group) {
    const std::string values = group % 7 == 0 ? std::string(2100, 'x') : random.bytes(2100);
    add_group({values.begin(), values.end()});
  }
  check();
}

GPUSORT_ON_BOTH_BACKENDS(NetworksInPlace);

}  // namespace
}  // namespace gpusort::test
