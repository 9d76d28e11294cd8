// A short, seeded round of what scripts/fuzz does at length.
#include <gtest/gtest.h>

#include "tests/io/fuzz/fuzzed_readers.h"

namespace kiln::fuzz {
namespace {

class Mutated : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutated, InputIsAcceptedOrRefusedAndNothingElse) {
  const Reader& reader = readers()[GetParam()];
  const std::vector<std::string> seeds = reader.seeds();
  for (const std::string& seed : seeds) ASSERT_TRUE(reader.accepts(seed)) << "seed " << &seed - seeds.data();
  const int rounds = std::max(200, 50 * static_cast<int>(seeds.size()));
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    RandomStream random(1, round);
    const std::string& seed = seeds[round % seeds.size()];
    const bool keeps_json = reader.is_json && round % 5 > 0;
    const std::string input = keeps_json ? with_json_changed(seed, random) : with_bytes_changed(seed, random);
    ASSERT_NO_THROW(accepted += reader.accepts(input)) << "round " << round;
  }
  // Both ways out are taken, so the changes reach past the first check.
  EXPECT_GT(accepted, rounds / 20);
  EXPECT_LT(accepted, rounds - rounds / 20);
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutated, testing::Range<std::size_t>(0, readers().size()),
                         [](const auto& which) { return std::string(readers()[which.param].name); });

}  // namespace
}  // namespace kiln::fuzz
