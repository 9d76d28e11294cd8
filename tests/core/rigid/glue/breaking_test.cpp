// What happens when glue breaks.
#include "tests/core/rigid/glue/glued_scene.h"

namespace kiln::testing {
namespace {

// A wall of 1.8 m x 1.4 m and bricks of 8 kg, glued to the ground, which is body 0.
GluedScene brick_wall(double strength, double restitution = 0) {
  GluedScene scene(0.2, 0.5, restitution);
  scene.put_fixed(Plane{}, {});
  scene.glue(scene.bricks({-0.9, 0, -0.1}, {1.8, 1.4, 0.2}, 9, 7), strength, {0});
  return scene;
}

BodyId shoot(GluedScene& scene) {
  const BodyId ball = scene.put(Sphere{0.08}, {0, 0.9, 0.3});
  scene.bodies[ball].mass = 100;
  scene.bodies[ball].velocity.z = -10;
  return ball;
}

TEST(GlueBreaking, ABallGoesThroughAWeakWallAndNotAStrongOne) {
  for (const double restitution : {0.0, 0.5}) {
    for (const double strength : {3e4, 1e9}) {
      GluedScene scene = brick_wall(strength, restitution);
      const BodyId ball = shoot(scene);
      const Baked baked = scene.bake();
      const double speed = -baked.frames[1].bodies[ball].velocity.z;
      EXPECT_TRUE(strength < 1e9 ? speed > 6 : std::abs(speed + 10 * restitution) < 1e-3) << strength << ": " << speed;
      for (std::size_t frame = 1; frame < baked.frames.size(); ++frame)
        EXPECT_LT(baked.energy(frame), baked.energy(frame - 1) + 1e-4 * baked.energy(0));
    }
  }
}

// The bond of 0.04 m^2 takes strength x area x 10 ms from the ball, which then shares the rest with the block of 8 kg.
TEST(GlueBreaking, ABallLosesWhatTheBondCouldTake) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    for (const double taken : {2.0, 15.0}) {
      GluedScene scene(0.08, 0);
      scene.gravity = {};
      scene.solver.quality = quality;
      scene.bodies[scene.put_fixed(cube_of(1), kUnitY * 0.5)].collides_with = 0;
      scene.glue({scene.put(cube_of(0.2), kUnitY * -0.1)}, taken / 0.01 / 0.04, {0});
      const BodyId ball = scene.put(Sphere{0.05}, kUnitY * 0.1);
      scene.bodies[ball].mass = 10;
      scene.bodies[ball].velocity.y = -2;
      EXPECT_NEAR(scene.bake().frames.back().bodies[ball].velocity.y, -(20 - taken) / 18, 1e-4);
    }
  }
}

TEST(GlueBreaking, IdleBodiesChangeNoCrack) {
  const auto breaks_with = [](int idle) {
    GluedScene scene = brick_wall(3e5);
    shoot(scene);
    for (int i = 0; i < idle; ++i) scene.put(cube_of(0.2), {1 + 0.2 * i, 0.1, 0});
    scene.timing.duration = 0.04;
    return static_cast<double>(scene.breaks());
  };
  const double alone = breaks_with(0);
  EXPECT_GT(alone, 3);
  EXPECT_NEAR(breaks_with(100), alone, 0.2 * alone);
}

TEST(GlueBreaking, AKeyedHammerGoesThroughAWallOfAnyStrength) {
  for (const double strength : {1e5, 1e9}) {
    GluedScene scene = brick_wall(strength);
    scene.put_keyed(Sphere{0.15}, {0.03, 0.9, 0.3}, kUnitZ * -3);
    const Baked baked = scene.bake();
    EXPECT_GT(baked.drift(), 0.3);
    EXPECT_GT(baked.events(EventKind::kBreak).size(), 3);
    EXPECT_FALSE(baked.warns("crushed"));
    EXPECT_LT(baked.report.deepest_overlap.value, 2e-3);
  }
}

TEST(GlueBreaking, AnchorsThatPartTearTheWeakestBond) {
  GluedScene scene(0.2);
  scene.put_fixed(cube_of(1), kUnitX * -0.5);
  const std::vector<BodyId> bar = scene.bricks({}, {1, 0.2, 0.2}, 4);
  const BodyId puller = scene.put_keyed(cube_of(1), kUnitX * 1.5, kUnitX);
  scene.glue(bar, 1e9, {0, puller});
  const auto is_middle = [&](const JointDescription& bond) { return bond.a == bar[1] && bond.b == bar[2]; };
  std::ranges::find_if(scene.joints, is_middle)->break_force /= 2;
  const Baked baked = scene.bake();
  EXPECT_EQ(baked.events(EventKind::kBreak).size(), 1);
  for (const BodyId id : bar) {
    const Vec3 moved = baked.frames.back().bodies[id].pose.position - scene.bodies[id].pose.position;
    EXPECT_LT(length(moved - kUnitX * (id > bar[1] ? 0.2 : 0)), 1e-12);
  }
}

TEST(GlueBreaking, ARopeFromAKeyedBodyPullsABlockOff) {
  GluedScene scene(0.4);
  scene.put_fixed(Plane{}, {});
  const BodyId block = scene.put(cube_of(0.2), kUnitY * 0.1), crane = scene.put_keyed(Sphere{0.1}, kUnitY * 2, kUnitY);
  scene.join(JointType::kRope, block, crane, kUnitY * 0.2, kUnitY, {{.high = 1.9}}).anchor_b = kUnitY * 2;
  scene.glue({block}, 1e9, {0});
  const Baked baked = scene.bake();
  EXPECT_EQ(baked.events(EventKind::kBreak).size(), 1);
  EXPECT_NEAR(baked.frames.back().bodies[block].pose.position.y, 0.4, 0.01);
}

// An impulse of 16 N s on one of two blocks of 8 kg, of which half would have to pass through the bond.
TEST(GlueBreaking, AnImpulseOnOnePiecePassesOnWhatTheBondCouldTake) {
  for (const double capacity : {3.0, 9.0}) {
    GluedScene scene(0.08);
    scene.glue(scene.bricks({}, {0.4, 0.2, 0.2}, 2), capacity / 0.01 / 0.04);
    scene.forces.push_back({.effect = Impulse{kUnitX * 16}, .start = 0.02, .bodies = std::vector<BodyId>{1}});
    const std::vector<BodySample> last = scene.bake().frames.back().bodies;
    EXPECT_NEAR(last[0].velocity.x, std::min(capacity, 8.0) / 8, 1e-6);
    EXPECT_NEAR(last[0].velocity.x + last[1].velocity.x, 2, 1e-12);
  }
}

// A lintel on two piers, which has lost its bond to one of them. As a cantilever it would need five times this
// strength.
TEST(GlueBreaking, ACrackStillBearsCompression) {
  GluedScene scene(0.08);
  scene.put_fixed(Plane{}, {});
  const BodyId left = scene.bricks({}, {0.2, 0.2, 0.2}, 1)[0], right = scene.bricks({1.8, 0, 0}, splat(0.2), 1)[0];
  const BodyId lintel = scene.bricks({0, 0.2, 0}, {2, 0.2, 0.2}, 1)[0];
  scene.glue({left, right, lintel}, 1e5, {0});
  const auto is_cracked = [&](const JointDescription& bond) { return bond.a == right && bond.b == lintel; };
  RunOptions options{.threads = 1};
  options.start.joints.push_back(
      {static_cast<std::uint32_t>(std::ranges::find_if(scene.joints, is_cracked) - scene.joints.begin()), true});
  EXPECT_TRUE(scene.bake(options).events(EventKind::kBreak).empty());
}

TEST(GlueBreaking, APierThatIsNotGluedBearsADeckUntilItIsLowered) {
  GluedScene scene(0.4);
  scene.put_fixed(cube_of(1), kUnitX * -0.5);
  const BodyId pier = scene.put_keyed(cube_of(1), {2.3, -0.5, 0}, -kUnitY);
  scene.bodies[pier].keys[0].time = 0.2;
  scene.glue(scene.bricks({}, {2, 0.2, 0.2}, 10), 2e5, {0});
  const std::vector<Event> breaks = scene.bake().events(EventKind::kBreak);
  ASSERT_FALSE(breaks.empty());
  EXPECT_NEAR(breaks[0].time, 0.21, 0.01);
}

}  // namespace
}  // namespace kiln::testing
