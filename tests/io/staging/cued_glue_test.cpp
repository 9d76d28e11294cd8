// Glue that holds until a time, and glue that is released.
#include "core/run/settle/settle.h"
#include "io/scene/fingerprint.h"
#include "tests/io/staging/staged_shot.h"
#include "tests/support/scratch_folder.h"

namespace kiln::staging {
namespace {

// Its weight is a stress of ρ g L = 1962 Pa.
StagedShot hanging_cube(const std::string& glue, const std::string& members = R"("seed": 0)",
                        const std::string& bodies = "") {
  return {
      block("roof", {1, 0.2, 1}, {0, 0.2, 0}, R"("type": "static")") + ", " + block("cube", splat(0.2), {}) + bodies,
      members + R"(, "glue": {"bodies": "cube", "to": "roof", )" + glue + "}"};
}

void expect_falls_from(double time, StagedShot shot) {
  ASSERT_EQ(shot.baked().breaks.size(), 1);
  EXPECT_NEAR(shot.breaks[0].time, time, 1e-9);
  EXPECT_NEAR(shot.last("cube").pose.position.y, -9.81 / 2 * square(1 - time), 1e-6);
}

TEST(CuedGlue, BreaksOrLetsGoAtItsVeryTimeAsleepOrAwake) {
  for (const char* members :
       {R"("sleep": {"enabled": false})", R"("sleep": {"enabled": true})", R"("solver": {"quality": "draft"})"}) {
    for (const double time : {0.0123, 0.4, 0.4321}) {
      SCOPED_TRACE(std::string(members) + " at " + number_text(time));
      expect_falls_from(time, hanging_cube(R"("strength": 1000, "hold_until": )" + number_text(time), members));
      expect_falls_from(time,
                        hanging_cube(R"("strength": 1e9, "release": {"time": )" + number_text(time) + "}", members));
    }
  }
  EXPECT_TRUE(hanging_cube(R"("strength": 1000, "hold_until": 0.5)").baked().frames.at(10).bodies[0].asleep);
}

TEST(CuedGlue, HasItsOwnStrengthAfterItsHold) {
  EXPECT_EQ(hanging_cube(R"("strength": 1990, "hold_until": 0.5)").baked().breaks.size(), 0);
  EXPECT_EQ(hanging_cube(R"("strength": 1940, "hold_until": 0.5)").baked().breaks.size(), 1);
}

TEST(CuedGlue, FeelsItsWholeLoadAtOnceIfItHasSleptFromTheStart) {
  // As much again rests on it, and the two together are a stress of 3924 Pa.
  const auto breaks_of = [](const std::string& strength) {
    const std::string asleep = R"("asleep": true)";
    return StagedShot(block("roof", {0.2, 0.2, 0.2}, {0, 0.2, 0}, R"("type": "static", "collides_with": [])") + ", " +
                          block("cube", splat(0.2), {}, asleep) + ", " + block("load", splat(0.2), {0, 0.2, 0}, asleep),
                      R"("glue": {"bodies": "cube", "to": "roof", "hold_until": 0.4321, "strength": )" + strength + "}")
        .baked()
        .breaks;
  };
  EXPECT_NEAR(breaks_of("3880").at(0).time, 0.4321, 1e-9);
  EXPECT_TRUE(breaks_of("3970").empty());
}

TEST(CuedGlue, BearsAnyBlowWhileItHolds) {
  const std::string ram = ", " + block("ram", splat(0.1), {-0.5, 0, 0}, R"("mass": 100, "velocity": [30, 0, 0])");
  EXPECT_EQ(hanging_cube(R"("strength": 1e4)", R"("seed": 0)", ram).baked().breaks.size(), 1);
  StagedShot held = hanging_cube(R"("strength": 1e4, "hold_until": 0.3)", R"("seed": 0)", ram);
  EXPECT_EQ(held.baked().breaks.size(), 0);
  EXPECT_LT(held.last("ram").pose.position.x, 0);
}

TEST(CuedGlue, IsReleasedEvenWhileItHoldsAndByTheFirstFront) {
  expect_falls_from(
      0.4, hanging_cube(R"("strength": 1, "hold_until": 9, "release": [{"time": 0.7}, {"time": {"frame": 11}}])"));
}

TEST(CuedGlue, HasLetGoForAnImpulseOfTheSameMoment) {
  StagedShot shot =
      hanging_cube(R"("strength": 1e9, "release": {"time": 0.4321})",
                   R"("forces": [{"type": "impulse", "bodies": "cube", "impulse": [0, -16, 0], "time": 0.4321}])");
  EXPECT_NEAR(shot.baked().last("cube").velocity.y, -16.0 / 8 - 9.81 * (1 - 0.4321), 1e-9);
}

const std::string kFrontAlongARow = R"("glue": {"bodies": "c*", "strength": 1e9,
    "release": {"time": 0.3, "point": [0, 0, 0], "speed": 3.7, "radius": 1.5}})";

// Of the 11 bonds, at 0.2 m, 0.4 m and so on, 7 are within the radius.
void expect_front_along_the_row(const StagedShot& shot) {
  ASSERT_EQ(shot.breaks.size(), 7);
  for (int i = 0; i < 7; ++i) EXPECT_NEAR(shot.breaks[i].time, 0.3 + 0.2 * (i + 1) / 3.7, 1e-12);
}

TEST(CuedGlue, AFrontSpreadsThroughTheBodiesWhereverTheyHaveGone) {
  expect_front_along_the_row(StagedShot(row_of_cubes(12), R"("gravity": [0, 0, 0], )" + kFrontAlongARow).baked());
  StagedShot thrown(row_of_cubes(12, R"("velocity": [9, 0, 0])"), kFrontAlongARow);
  expect_front_along_the_row(thrown.baked());
  EXPECT_NEAR(thrown.breaks.at(0).point.x, 0.2 + 9 * thrown.breaks.at(0).time, 1e-9);

  const ScratchFolder folder;
  folder.write("row.json", R"({"kiln": 1, "bodies": [)" + row_of_cubes(12) + "], " + kFrontAlongARow + "}");
  expect_front_along_the_row(
      StagedShot("", R"("include": {"position": [5, 6, 7], "file": ")" + (folder / "row.json").string() + "\"}")
          .baked());
}

TEST(CuedGlue, ADenseFrontGivesEachBondItsOwnTime) {
  StagedShot shot(block("slab", {2, 1, 0.2}, {}, R"("fracture": {"pieces": 40, "glue": {"strength": 1e9,
      "release": {"time": 0.5, "point": [1, 0, 0], "speed": 300}}})"),
                  R"("gravity": [0, 0, 0])");
  EXPECT_EQ(shot.baked().breaks.size(), shot.scene.joints.size());
  for (const Event& event : shot.breaks) EXPECT_NEAR(event.time, 0.5 + length(event.point - kUnitX) / 300, 1e-9);
}

TEST(CuedGlue, LetsGoOnAppearingIfItsTimeHasPassed) {
  StagedShot shot(row_of_cubes(2, R"("appear_time": 0.333)"),
                  R"("glue": {"bodies": "c*", "strength": 1e9, "release": {"time": 0.1}})");
  ASSERT_EQ(shot.baked().breaks.size(), 1);
  EXPECT_NEAR(shot.breaks[0].time, 0.333, 1e-9);
}

TEST(CuedGlue, Resumes) {
  expect_resumes(hanging_cube(R"("strength": 1000, "hold_until": 0.4321)"));
  expect_resumes({row_of_cubes(12), kFrontAlongARow});
}

TEST(CuedGlue, WaitsWhileASceneSettlesAndThenActsOnItsState) {
  StagedShot shot = hanging_cube(R"("strength": 1000, "hold_until": 0.1, "release": {"time": 0.2})");
  const Settled settled = settle(shot.scene, {.threads = 1});
  EXPECT_TRUE(settled.restless.empty());
  EXPECT_TRUE(settled.state.joints.empty());
  ASSERT_EQ(shot.baked({.threads = 1, .start = settled.state}).breaks.size(), 1);
  EXPECT_NEAR(shot.breaks[0].time, 0.1, 1e-9);

  const SceneDescription retimed = hanging_cube(R"("strength": 1000, "hold_until": 0.7)").scene;
  EXPECT_NE(fingerprint_of(retimed, {}), fingerprint_of(shot.scene, {}));
  EXPECT_EQ(tie_digests(retimed), tie_digests(shot.scene));
  EXPECT_EQ(surroundings_digest(retimed), surroundings_digest(shot.scene));
  EXPECT_NE(tie_digests(retimed), tie_digests(hanging_cube(R"("strength": 1000)").scene));
}

TEST(CuedGlue, TellsOfAReleaseThatCannotBeMeant) {
  EXPECT_TRUE(says(refusal_of([] { hanging_cube(R"("strength": 1, "release": {"time": 1, "speed": 2})"); }),
                   R"(release.speed: this is measured from a point; add "point")"));
  EXPECT_TRUE(
      says(hanging_cube(R"("strength": 1, "release": {"time": 1, "point": [9, 0, 0], "radius": 1})").warnings.at(0),
           "this release reaches no bond"));
}

}  // namespace
}  // namespace kiln::staging
