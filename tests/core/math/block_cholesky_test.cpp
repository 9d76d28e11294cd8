#include "core/math/block_cholesky.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace kiln {
namespace {

Vec6 random_row(RandomStream& random) {
  Vec6 row;
  for (double& value : row) value = random.between(-1, 1);
  return row;
}

double inner(const Vec6& a, const Vec6& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Block6 plus_outer(Block6 block, const Vec6& a, const Vec6& b, double weight) {
  for (int i = 0; i < 36; ++i) block[i / 6][i % 6] += weight * a[i / 6] * b[i % 6];
  return block;
}

// Solves the identity plus a random row for each pair, for a known answer, and returns the largest error.
double solve_error(BlockCholesky& matrix, std::size_t nodes, const std::vector<NodePair>& pairs, double weight) {
  RandomStream random(nodes);
  matrix.analyse(nodes, pairs);
  matrix.clear();
  std::vector<Vec6> answer;
  for (std::uint32_t node = 0; node < nodes; ++node) {
    answer.push_back(random_row(random));
    for (int i = 0; i < 6; ++i) matrix.diagonal(node)[i][i] = 1;
  }
  std::vector<Vec6> x = answer;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const auto [a, b] = pairs[pair];
    const Vec6 on_a = random_row(random), on_b = random_row(random);
    matrix.diagonal(a) = plus_outer(matrix.diagonal(a), on_a, on_a, weight);
    matrix.diagonal(b) = plus_outer(matrix.diagonal(b), on_b, on_b, weight);
    matrix.add_coupling(pair, plus_outer({}, on_a, on_b, weight));
    const double along = weight * (inner(on_a, answer[a]) + inner(on_b, answer[b]));
    for (int i = 0; i < 6; ++i) {
      x[a][i] += on_a[i] * along;
      x[b][i] += on_b[i] * along;
    }
  }
  EXPECT_TRUE(matrix.factorise());
  matrix.solve(x);
  double error = 0;
  for (std::size_t i = 0; i < 6 * nodes; ++i) error = std::max(error, std::abs(x[i / 6][i % 6] - answer[i / 6][i % 6]));
  return error;
}

std::vector<NodePair> random_pairs(std::uint32_t nodes) {
  RandomStream random(7);
  std::vector<NodePair> pairs;
  for (std::uint32_t i = 0; i < 3 * nodes; ++i) {
    const NodePair pair{static_cast<std::uint32_t>(random.between(0, nodes)),
                        static_cast<std::uint32_t>(random.between(0, nodes))};
    if (pair.a != pair.b) pairs.push_back(pair);
  }
  return pairs;
}

TEST(BlockCholesky, SolvesOnePatternAfterAnother) {
  BlockCholesky matrix;
  for (const std::uint32_t nodes : {1, 2, 200, 200, 5, 0, 6, 40}) {
    EXPECT_LT(solve_error(matrix, nodes, random_pairs(nodes), 1), 1e-13) << nodes;
  }
  EXPECT_LT(solve_error(matrix, 40, {}, 1), 1e-15);
}

// Random pairs fill the factor in, so that its panels have more rows than one task takes.
TEST(BlockCholesky, GivesTheSameBitsOnAnyThreadsAndLanes) {
  BlockCholesky matrix;
  const auto error_on = [&](int threads) {
    double error = 0;
    run_with_threads(threads, [&] { error = solve_error(matrix, 400, random_pairs(400), 1); });
    return error;
  };
  const double reference = error_on(1);
  EXPECT_LT(reference, 1e-13);
  EXPECT_GT(matrix.factor_flops(), 72 * 100 * 100 * 100);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(error_on(3), reference) << hwy::TargetName(target);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(BlockCholesky, LosesNoMoreThanTheConditionNumber) {
  BlockCholesky matrix;
  EXPECT_LT(solve_error(matrix, 50, random_pairs(50), 1e11), 1e-3);
}

TEST(BlockCholesky, EliminatesTheHubOfAStarLast) {
  std::vector<NodePair> star;
  for (std::uint32_t leaf = 1; leaf < 100; ++leaf) star.push_back({0, leaf});
  BlockCholesky matrix;
  matrix.analyse(100, star);
  EXPECT_LT(matrix.factor_flops(), 100 * 1000);
}

TEST(BlockCholesky, RefusesWhatIsNotPositiveDefinite) {
  for (const double bad : {0.0, -1.0, std::nan("")}) {
    BlockCholesky matrix;
    matrix.analyse(1, {});
    matrix.clear();
    for (int i = 0; i < 6; ++i) matrix.diagonal(0)[i][i] = i == 4 ? bad : 1;
    EXPECT_FALSE(matrix.factorise());
  }
}

}  // namespace
}  // namespace kiln
