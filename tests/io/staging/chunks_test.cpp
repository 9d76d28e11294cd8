// Glue in chunks, which come off whole and break again.
#include <set>

#include "core/base/disjoint_sets.h"
#include "tests/io/staging/staged_shot.h"

namespace kiln::staging {
namespace {

StagedShot slab_in(const std::string& chunks) {
  return {block("slab", {2, 1, 0.2}, {},
                R"("fracture": {"pieces": 60, "glue": {"strength": 100, "chunks": )" + chunks + "}}"),
          R"("seed": 0)"};
}

// By body: the first of those that bonds of this strength connect it to.
std::vector<std::uint32_t> groups_of_strength(const SceneDescription& scene, double strength) {
  DisjointSets sets(scene.bodies.size());
  for (const JointDescription& bond : scene.joints) {
    if (std::abs(bond.break_force / bond.section->area - strength) < 1e-6) sets.join(bond.a, bond.b);
  }
  std::vector<std::uint32_t> groups;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) groups.push_back(sets.root_of(id));
  return groups;
}

TEST(Chunks, AreAsManyConnectedGroupsAsWereAskedForWithTheStrongerGlueInside) {
  std::set<std::vector<std::uint32_t>> layouts;
  for (const int seed : {0, 1, 2}) {
    const SceneDescription scene =
        slab_in(R"({"count": 7, "strength": 900, "seed": )" + std::to_string(seed) + "}").scene;
    const std::vector<std::uint32_t> groups = groups_of_strength(scene, 900);
    EXPECT_EQ(std::set(groups.begin(), groups.end()).size(), 7);
    for (const JointDescription& bond : scene.joints)
      EXPECT_NEAR(bond.break_force / bond.section->area, groups[bond.a] == groups[bond.b] ? 900 : 100, 1e-6);
    layouts.insert(groups);
  }
  EXPECT_EQ(layouts.size(), 3);
  EXPECT_TRUE(layouts.contains(groups_of_strength(slab_in(R"({"count": 7})").scene, 200)));
  EXPECT_TRUE(says(slab_in(R"({"count": 99})").warnings.at(0), "ask for fewer chunks than pieces"));
}

// A beam that is one chunk hangs by its first cube, far too weakly. Its middle is `drop` above a post.
StagedShot beam_over_a_post(double drop, const std::string& chunks) {
  const std::string fixed = R"("type": "static")";
  return {row_of_cubes(5) + ", " + block("hook", splat(0.1), {0.1, 0.15, 0}, fixed) + ", " +
              block("post", splat(0.1), {0.5, -0.15 - drop, 0}, fixed),
          R"("glue": {"bodies": "c*", "to": "hook", "strength": 10, "chunks": )" + chunks + "}"};
}

TEST(Chunks, ComeOffWholeAndBreakWhenTheyLand) {
  StagedShot shot = beam_over_a_post(1, R"({"count": 1})");
  ASSERT_GT(shot.baked().breaks.size(), 1);
  EXPECT_EQ(shot.breaks[0].time, 0);
  EXPECT_NEAR(shot.breaks[1].time, std::sqrt(2 / 9.81), 1e-3);
  expect_resumes(shot);
}

// On the post, the beam's own weight is a stress of 3 ρ g L² / h = 23.5 kPa.
TEST(Chunks, AreKeptWholeForTheirDelayAndThenHaveTheirStrength) {
  StagedShot weak = beam_over_a_post(0.001, R"({"count": 1, "strength": 2e4, "delay": 0.7})");
  ASSERT_GT(weak.baked().breaks.size(), 1);
  EXPECT_NEAR(weak.breaks[1].time, 0.7, 1e-9);
  expect_resumes(weak);
  EXPECT_EQ(beam_over_a_post(0.001, R"({"count": 1, "strength": 2.7e4, "delay": 0.7})").baked().breaks.size(), 1);

  StagedShot at_once = beam_over_a_post(0.001, R"({"count": 1, "strength": 2e4, "delay": 0})");
  EXPECT_LT(at_once.baked().breaks.at(1).time, 0.05);
}

TEST(Chunks, OneThatIsBondedToNothingElseCanStillBreak) {
  StagedShot shot(row_of_cubes(5) + ", " + block("post", splat(0.1), {0.5, -1.15, 0}, R"("type": "static")"),
                  R"("glue": {"bodies": "c*", "strength": 10, "chunks": {"count": 1}})");
  EXPECT_NEAR(shot.baked().breaks.at(0).time, std::sqrt(2 / 9.81), 1e-3);
}

}  // namespace
}  // namespace kiln::staging
