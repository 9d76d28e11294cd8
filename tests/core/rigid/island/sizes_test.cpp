// The answer does not depend on how many bodies share an island.
#include <gtest/gtest.h>

#include "core/math/elementary.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {
namespace {

constexpr int kCrowds[] = {0, 2, 40, 300};

std::uint32_t add_material(TestScene& scene, double friction, double restitution) {
  scene.materials.push_back(scene.materials[0]);
  scene.materials.back().surface = {friction, friction, restitution};
  return scene.materials.size() - 1;
}

// A slab of 200 t whose top is at y = 0, with idle cubes on its far side.
TestScene slab_with(int idle, double duration, double friction) {
  TestScene scene(duration, friction);
  scene.add_ground({0, -0.5, 0});
  scene.add("slab", box_of(20, 0.5, 20), {0, -0.25, 0});
  for (int i = 0; i < idle; ++i) {
    const int row = i / 30;
    scene.add("idle" + std::to_string(i), cube_of(0.2), {0.3 * (i % 30) - 4.35, 0.1, 3.5 + 0.3 * row});
  }
  return scene;
}

double bounce_height(double drop, double restitution, double time) {
  double speed = std::sqrt(2 * kGravity * drop);
  for (time += speed / kGravity; time > 2 * speed / kGravity; speed *= restitution) time -= 2 * speed / kGravity;
  return speed * time - kGravity * time * time / 2;
}

double farthest_apart(const std::vector<BodySample>& a, const std::vector<BodySample>& b) {
  double farthest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    farthest = std::max(farthest, length(a[i].pose.position - b[i].pose.position));
  return farthest;
}

TEST(AnySize, ABallBouncesOnASlabAsOnTheGround) {
  for (const int idle : kCrowds) {
    TestScene scene = slab_with(idle, 2, 0);
    const std::uint32_t lively = add_material(scene, 0, 0.7);
    scene.add("ball", Sphere{0.1}, {0, 0.9, 0}).material = lively;
    const Baked baked = scene.bake();
    const std::vector<BodySample> track = baked.track("ball");
    for (std::size_t i = 0; i < track.size(); ++i)
      ASSERT_NEAR(track[i].pose.position.y - 0.1, bounce_height(0.8, 0.7, baked.time(i)), 1e-6) << idle;
  }
}

TEST(AnySize, IdleCubesDoNotChangeAThrownDie) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    for (const double restitution : {0.0, 0.5}) {
      const auto track_beside = [&](int idle) {
        TestScene scene = slab_with(idle, 1.6, 0.5);
        scene.solver.quality = quality;
        const std::uint32_t material = add_material(scene, 0.5, restitution);
        BodyDescription& die = scene.add("die", cube_of(0.2), {0, 0.7, 0}, from_rotation_vector({0.5, 0.2, 0.4}));
        die.material = material;
        die.velocity = {2, 0, -0.5};
        die.angular_velocity = {3, 1, -4};
        return scene.bake().track("die");
      };
      const std::vector<BodySample> alone = track_beside(0);
      ASSERT_GT(alone.back().pose.position.x, 0.5);
      for (const int idle : {1, 200}) EXPECT_LT(farthest_apart(track_beside(idle), alone), 1e-7) << idle;
    }
  }
}

TEST(AnySize, AHeapThatChurnsOnTheSameSlabLeavesABounceExact) {
  TestScene scene = slab_with(0, 1.6, 0.5);
  for (int i = 0; i < 60; ++i) {
    const int row = i / 2, layer = i / 4;
    scene.add("rubble" + std::to_string(i), cube_of(0.2), {5 + 0.3 * (i % 2), 0.3 + 0.36 * layer, 0.3 * (row % 2)},
              from_rotation_vector({0.1 * i, 0.3, 0.05 * i}));
  }
  const std::uint32_t lively = add_material(scene, 0.5, 0.8);
  scene.add("ball", Sphere{0.1}, {-5, 1.1, 0}).material = lively;
  const Baked baked = scene.bake();
  const std::vector<BodySample> track = baked.track("ball");
  for (std::size_t i = 0; i < track.size(); ++i)
    ASSERT_NEAR(track[i].pose.position.y - 0.1, bounce_height(1, 0.8, baked.time(i)), 1e-6);
}

TEST(AnySize, ARestingBallThatIsStruckLeavesAlongTheLineOfCentres) {
  for (const double restitution : {0.0, 0.9}) {
    for (const int idle : kCrowds) {
      TestScene scene = slab_with(idle, 0.6, 0);
      const std::uint32_t material = add_material(scene, 0, restitution);
      BodyDescription& cue = scene.add("cue", Sphere{0.1}, {-1, 0.1, 0.12});
      cue.velocity = {4, 0, 0};
      cue.material = material;
      scene.add("target", Sphere{0.1}, {0, 0.1, 0});
      const Vec3 normal{0.8, 0, -0.6}, velocity = normal * (4 * normal.x * (1 + restitution) / 2);
      const Baked baked = scene.bake();
      const double since = baked.time(baked.frames.size() - 1) - (1 - 0.2 * normal.x) / 4;
      EXPECT_LT(length(baked.last("target").pose.position - Vec3{0, 0.1, 0} - velocity * since), 1e-5) << idle;
    }
  }
}

TEST(AnySize, ASupportThatCannotBearItsLoadGivesWay) {
  // A heavy raft on ice takes all the momentum that a sliding box loses.
  TestScene scene(2, 0.5);
  const std::uint32_t ice = add_material(scene, 0, 0);
  scene.add_ground().material = ice;
  scene.add("raft", box_of(6, 0.2, 2), {0, 0.1, 0}).mass = 990;
  BodyDescription& box = scene.add("box", box_of(0.4, 0.1, 0.4), {-2, 0.3, 0});
  box.mass = 10;
  box.velocity = {3, 0, 0};
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("raft").velocity.x, 0.03, 1e-6);
  EXPECT_NEAR(baked.last("box").velocity.x, 0.03, 1e-6);
}

TEST(AnySize, APlankTipsWhenABallHasRolledFarEnoughAlongIt) {
  // The plank's centre is 0.5 m inside the edge, so a ball of half its mass tips it 1 m beyond.
  TestScene scene(2.4, 0.8);
  scene.add_fixed("table", box_of(4, 1, 2), {-2, -0.5, 0});
  scene.add("plank", box_of(4, 0.1, 0.5), {-0.5, 0.05, 0}).mass = 20;
  BodyDescription& ball = scene.add("ball", Sphere{0.1}, {0, 0.2, 0});
  ball.mass = 10;
  ball.velocity = {0.5, 0, 0};
  ball.angular_velocity = {0, 0, -5};
  const Baked baked = scene.bake();
  const std::vector<BodySample> plank = baked.track("plank");
  for (std::size_t i = 0; i < plank.size(); ++i) {
    const double turn = length(plank[i].pose.rotation.vector());
    ASSERT_TRUE(baked.time(i) > 1.99 || turn < 1e-7) << baked.time(i);
    ASSERT_TRUE(baked.time(i) < 2.07 || turn > 1e-6) << baked.time(i);
  }
}

TEST(AnySize, ABlowPassesThroughARowOfAnyLength) {
  for (const auto& [balls, strikers] : {std::pair(4, 1), std::pair(700, 1), std::pair(120, 30)}) {
    TestScene scene(0.4, 0, 1);
    scene.gravity = {};
    for (int i = 0; i < balls; ++i) {
      BodyDescription& ball = scene.add("b" + std::to_string(i), Sphere{0.125}, {0.25 * i, 0, 0});
      if (i >= strikers) continue;
      ball.pose.position.x -= 0.1;
      ball.velocity = {2, 0, 0};
    }
    const Baked baked = scene.bake();
    for (int i = 0; i < balls; ++i)
      ASSERT_NEAR(baked.last("b" + std::to_string(i)).velocity.x, i >= balls - strikers ? 2 : 0, 1e-6) << balls;
  }
}

TEST(AnySize, ARowWithNoBounceEndsAtOneSpeed) {
  for (const int balls : {5, 60}) {
    TestScene scene(0.4, 0, 0);
    scene.gravity = {};
    scene.add("cue", Sphere{0.125}, {-0.1, 0, 0}).velocity = {3, 0, 0};
    for (int i = 1; i < balls; ++i) scene.add("b" + std::to_string(i), Sphere{0.125}, {0.2501 * i, 0, 0});
    const Baked baked = scene.bake();
    for (const BodySample& ball : baked.frames.back().bodies) ASSERT_NEAR(ball.velocity.x, 3.0 / balls, 1e-5) << balls;
  }
}

TEST(AnySize, BouncesInACrowdKeepTheirTimeAndEnergy) {
  // Smooth balls that just touch in a row are one island, and land one after another.
  TestScene scene(3, 0, 1);
  scene.add_ground();
  const auto drop_of = [](int i) { return 0.3 + 1e-5 * i; };
  for (int i = 0; i < 60; ++i) scene.add("b" + std::to_string(i), Sphere{0.1}, {0.2001 * i, 0.1 + drop_of(i), 0});
  const Baked baked = scene.bake();
  for (int i = 0; i < 60; ++i) {
    const std::vector<BodySample> track = baked.track("b" + std::to_string(i));
    for (std::size_t k = 0; k < track.size(); ++k)
      ASSERT_NEAR(track[k].pose.position.y - 0.1, bounce_height(drop_of(i), 1, baked.time(k)), 1e-5) << i;
  }
}

TEST(AnySpeed, ElasticBallsSwapTheirVelocities) {
  for (const double speed : {3.0, 4e-3, 2e-4}) {
    for (const bool is_on_a_floor : {false, true}) {
      TestScene scene(1, 0, 1);
      scene.sleep_enabled = true;
      if (is_on_a_floor) scene.add_ground({0, -0.005, 0});
      if (!is_on_a_floor) scene.gravity = {};
      scene.add("cue", Sphere{0.005}, {-0.01 - speed / 2, 0, 0}).velocity = {speed, 0, 0};
      scene.add("target", Sphere{0.005}, {});
      EXPECT_NEAR(scene.bake().last("target").velocity.x / speed, 1, 1e-4) << speed << ' ' << is_on_a_floor;
    }
  }
}

TEST(AnySize, AHouseOfCardsStands) {
  const double length = 0.088, width = 0.063, thin = 3e-4, lean = 0.35;
  const double sine = math::sin(lean), cosine = math::cos(lean);
  const double high = length * cosine + thin * sine, out = (length * sine + thin * cosine) / 2;
  for (const auto& [storeys, is_on_a_slab] : {std::pair(3, false), std::pair(9, false), std::pair(7, true)}) {
    TestScene scene = is_on_a_slab ? slab_with(10, 2, 0.7) : TestScene(2, 0.7);
    scene.sleep_enabled = true;
    if (!is_on_a_slab) scene.add_ground();
    for (int y = 0; y < storeys; ++y) {
      for (int i = 0; i < storeys - y; ++i) {
        const std::string name = std::to_string(y) + '_' + std::to_string(i);
        const Vec3 foot{0.07 * (i - (storeys - y - 1) / 2.0), y * (high + 2 * thin), 0};
        for (const int side : {-1, 1}) {
          scene.add((side < 0 ? "left" : "right") + name, box_of(thin, length, width),
                    foot + Vec3{side * out, high / 2, 0}, from_rotation_vector({0, 0, side * lean}));
        }
        if (i + 1 < storeys - y)
          scene.add("flat" + name, box_of(length, thin, width), foot + Vec3{0.035, high + thin * (0.5 + i % 2), 0});
      }
    }
    const Baked baked = scene.bake();
    EXPECT_LT(baked.drift(), 1e-3) << storeys;
    EXPECT_EQ(baked.report.awake_at_end, 0U) << storeys;
  }
}

TEST(AnySize, ANudgedTowerOfCrossedBlocksComesToRest) {
  for (const int levels : {6, 18, 24}) {
    TestScene scene(3, 0.4, 0.3);
    scene.sleep_enabled = true;
    scene.add_ground();
    for (int y = 0; y < levels; ++y) {
      const Quat turn = from_rotation_vector({0, y % 2 * kPi / 2, 0});
      for (const int i : {-1, 0, 1}) {
        scene
            .add(std::to_string(y) + '_' + std::to_string(i + 1), box_of(0.075, 0.015, 0.0245),
                 rotate(turn, {0, 0.015 * y + 0.0075, 0.025 * i}), turn)
            .velocity = Vec3{0.02, 0, 0.01} * (1.0 * y / levels);
      }
    }
    const Baked baked = scene.bake();
    EXPECT_LT(baked.drift(), 1e-3) << levels;
    EXPECT_EQ(baked.report.awake_at_end, 0U) << levels;
  }
}

}  // namespace
}  // namespace kiln::testing
