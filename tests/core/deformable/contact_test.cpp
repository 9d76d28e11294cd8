// Deformables against bodies, each other and themselves.
#include <gtest/gtest.h>

#include "core/geometry/convex_hull.h"
#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

TEST(CrossingCount, IsExact) {
  const auto count = [](double height) {
    return count_crossings(
        {{0.1, 0.3, 0.1}, {1.1, 0.3, 0}, {0, 0.3, 1.3}, {0.3, height, 0.3}, {0.3, 1, 0.3}, {0.4, 1, 0.3}},
        {{0, 1, 2}, {3, 4, 5}});
  };
  EXPECT_EQ(count(std::nextafter(0.3, 1)), 0);
  EXPECT_EQ(count(std::nextafter(0.3, 0)), 2);
}

TEST(Cloth, FallsOverASphereIntoAHeapWithoutCrossing) {
  SoftScene scene(2, 0.2);
  scene.add_ground();
  scene.add_fixed("ball", Sphere{0.1}, {0.03, 0.2, 0.02});
  scene.add_deformable(cloth_grid({-0.3, 0.4, -0.3}, {0.1, 0.9, 0.3}, {0.6, 0, 0.3}, 24, 18));
  const Baked baked = scene.bake();
  for (const Frame& frame : baked.frames) {
    ASSERT_EQ(count_crossings(baked.shot, frame), 0) << frame.when.simulation_time;
    for (const Vec3& point : frame.deformables[0].points)
      ASSERT_TRUE(point.y > 0 && length(point - Vec3{0.03, 0.2, 0.02}) > 0.099);
  }
  // Which folds stand up on the ball is a matter of chance. As a whole the cloth lies below its middle, and has
  // stopped.
  const std::vector<Vec3>& points = baked.frames.back().deformables[0].points;
  double height = 0;
  for (const Vec3& point : points) height += point.y / static_cast<double>(points.size());
  EXPECT_LT(height, 0.2);
  EXPECT_LT(baked.frames.back().metrics.kinetic_energy, 0.01 * baked.energy(0));
  EXPECT_EQ(warnings_of(baked), "");
}

// Contacts that grow hard enough to prise tight folds open would keep them twitching.
TEST(Cloth, ComesToRestInTightFoldsAtDraft) {
  SoftScene scene(1.6);
  scene.solver = {.quality = Quality::kDraft};
  scene.add_ground();
  scene.add_fixed("ball", Sphere{0.35}, {0, 0.35, 0});
  Cloth& cloth =
      std::get<Cloth>(scene.add_deformable(cloth_grid({-0.96, 0.85, -0.97}, kUnitX * 2, kUnitZ * 2, 38, 38)).form);
  cloth.mass_per_area = 0.15;
  cloth.stretch_stiffness = 2000;
  cloth.shear_stiffness = 30;
  cloth.bend_stiffness = 1e-5;
  const Baked baked = scene.bake();
  for (std::size_t f = 1; f < baked.frames.size(); ++f)
    ASSERT_LT(baked.energy(f) - baked.energy(f - 1), 0.005 * baked.energy(0)) << f;
  EXPECT_LT(baked.frames.back().metrics.kinetic_energy, 0.001 * baked.energy(0));
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Cloth, StopsAnotherThatIsThrownAtIt) {
  SoftScene scene(0.4);
  DeformableDescription& net = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 6, 6));
  net.pins = {pin_where(net, [](const Vec3& p) { return std::min(p.x, p.z) == 0 || std::max(p.x, p.z) == 1; })};
  scene.add_deformable(cloth_grid({0.3, 0.6, 0.3}, {0.4, 0.05, 0.1}, {-0.1, 0, 0.4}, 5, 5)).velocity = {0, -30, 0};
  const Baked baked = scene.bake();
  for (const Frame& frame : baked.frames) ASSERT_EQ(count_crossings(baked.shot, frame), 0);
  EXPECT_GT(bounds_around(baked.frames.back().deformables[1].points).low.y, -0.1);
}

double cloth_mass_share(std::size_t point, int cells) {
  const std::size_t i = point % (cells + 1), j = point / (cells + 1);
  const double sides = (i % cells == 0 ? 0.5 : 1) * (j % cells == 0 ? 0.5 : 1);
  return sides * ((i + j) % 2 == 0 ? 4 : 2) / 3 / square(cells);
}

TEST(Hammock, SharesMomentumWithABall) {
  SoftScene scene(0.6);
  scene.gravity = {};
  scene.solver.step_rate = 600;
  BodyDescription& ball = scene.add("ball", Sphere{0.1}, {0.45, 0.2, 0.4});
  ball.mass = 0.3;
  ball.velocity = {0.5, -3, 0};
  scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 8, 8));
  const Baked baked = scene.bake();
  const Frame& last = baked.frames.back();
  Vec3 momentum = last.bodies[0].velocity * 0.3, moment = last.bodies[0].pose.position * 0.3;
  for (std::size_t point = 0; point < 81; ++point) {
    momentum += last.deformables[0].velocities[point] * (0.2 * cloth_mass_share(point, 8));
    moment += last.deformables[0].points[point] * (0.2 * cloth_mass_share(point, 8));
  }
  EXPECT_GT(last.bodies[0].velocity.y, -2.5);
  EXPECT_LT(length(momentum - Vec3{0.15, -0.9, 0}), 0.002);
  EXPECT_LT(length(moment - Vec3{0.135 + 0.1 + 0.09, 0.06 - 0.54, 0.12 + 0.1}), 0.001);
}

SoftScene ball_in_hammock(double duration) {
  SoftScene scene(duration);
  scene.add("ball", Sphere{0.12}, {0.5, 0.4, 0.5}).mass = 5;
  DeformableDescription& cloth = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 10, 10));
  cloth.pins = {pin_where(cloth, [](const Vec3& p) { return std::abs(p.x - 0.5) + std::abs(p.z - 0.5) > 0.99; })};
  cloth.damping_time = 0.03;
  return scene;
}

TEST(Hammock, PassesTheBallsMomentumToItsPins) {
  SoftScene scene = ball_in_hammock(0.6);
  scene.timing.fps = {120, 1};
  scene.solver.step_rate = 600;
  const Baked baked = scene.bake();
  double impulse = 0;
  for (std::size_t f = 1; f < baked.frames.size(); ++f)
    impulse += (baked.frames[f - 1].deformables[0].pin_force.y + baked.frames[f].deformables[0].pin_force.y) / 240;
  double momentum = 5 * baked.last("ball").velocity.y;
  for (std::size_t point = 0; point < 121; ++point)
    momentum += baked.frames.back().deformables[0].velocities[point].y * 0.2 * cloth_mass_share(point, 10);
  const double weight = 5.2 * kGravity * 0.6;
  EXPECT_NEAR(momentum + impulse, -weight, 0.01 * weight);
}

TEST(Hammock, ComesToRestWithItsPinsBearingTheWeight) {
  SoftScene scene = ball_in_hammock(15);
  scene.sleep_enabled = true;
  const Baked baked = scene.bake();
  const DeformableSample& cloth = baked.frames.back().deformables[0];
  EXPECT_TRUE(cloth.asleep && baked.last("ball").asleep);
  EXPECT_LT(length(cloth.pin_force + kUnitY * (5.2 * kGravity)), 0.01 * 5.2 * kGravity);
  double nearest = kInfinity;  // a little more than the radius, if the ball lies between points
  for (const Vec3& point : cloth.points) nearest = std::min(nearest, length(baked.last("ball").pose.position - point));
  EXPECT_TRUE(nearest > 0.12 && nearest < std::hypot(0.121, 0.05)) << nearest;
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Hammock, CatchesABallThatIsSmallerThanItsTriangles) {
  SoftScene scene(0.6);
  scene.add("ball", Sphere{0.01}, {0.42, 0.3, 0.57}).velocity = {0, -20, 0};
  DeformableDescription& cloth = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 4, 4));
  cloth.pins = {pin_where(cloth, [](const Vec3& p) { return std::min(p.x, p.z) == 0 || std::max(p.x, p.z) == 1; })};
  EXPECT_GT(scene.bake().last("ball").pose.position.y, -0.1);
}

TEST(Deformables, RestOnEveryShape) {
  const Hull block = hull_of({{-1, -1, -1}, {1, -1, -1}, {0, -1, 1}, {-1, 0, -1}, {1, 0, -1}, {0, 0, 1}});
  const Mesh closed{std::make_shared<TriangleMesh>(triangulate(*block.hull)), true};
  const std::vector<std::pair<Primitive, double>> floors{
      {Plane{}, 0},      {cube_of(1), -0.5},    {Cylinder{1, 0.5}, -0.5},
      {block, 0},        {closed, 0},           {grid_floor(8, 0.25), 0},
      {Sphere{50}, -50}, {Capsule{50, 1}, -51}, {box_of(1, 0.001, 1), -0.0005}};
  for (std::size_t f = 0; f < floors.size(); ++f) {
    SoftScene scene(1);
    scene.add_fixed("floor", floors[f].first, {0, floors[f].second, 0});
    scene.add_deformable(cloth_grid({-0.3, 0.5, -0.3}, kUnitX * 0.2, kUnitZ * 0.2, 2, 2)).velocity = {0, -20, 0};
    scene.add_deformable(rope_between({0.1, 0.5, -0.3}, {0.3, 0.5, -0.3}, 3)).velocity = {0, -20, 0};
    scene.add_deformable(soft_box({-0.05, 0, 0.1}, splat(0.1), {1, 1, 1}, 1e6));
    const Baked baked = scene.bake();
    for (const auto& [deformable, height] : {std::pair(0, 0.001), {1, 0.005}, {2, 0.0}}) {
      const DeformableSample& sample = baked.frames.back().deformables[deformable];
      EXPECT_NEAR(bounds_around(sample.points).low.y, height, 0.0025) << f << " " << deformable;
      EXPECT_LT(length(mean_of(sample.velocities)), 0.002) << f << " " << deformable;
    }
    EXPECT_EQ(warnings_of(baked), "") << f;
  }
}

TEST(Deformables, HoldOnASlopeAndSlideDownASteeperOne) {
  for (const double rate : {120.0, 600.0}) {
    for (const double slope : {0.45, 0.7}) {
      SoftScene scene(1);
      scene.solver.step_rate = rate;
      scene.gravity = Vec3{slope, -1, 0} * kGravity;
      scene.add_ground();
      scene.add_deformable(cloth_grid({0, 0.001, 0}, kUnitX * 0.2, kUnitZ * 0.2, 3, 3));
      scene.add_deformable(soft_box({0, 0, 1}, {0.2, 0.05, 0.2}, {2, 1, 2}, 1e6));
      const Baked baked = scene.bake();
      for (const int deformable : {0, 1}) {
        const auto speed_at = [&](int frame) {
          return mean_of(baked.frames[frame].deformables[deformable].velocities).x;
        };
        const double gain = std::max(slope - 0.5, 0.0) * kGravity * 0.6;
        EXPECT_NEAR(speed_at(25) - speed_at(10), gain, 0.01 * gain + 1e-4) << rate << " " << deformable;
        EXPECT_NEAR(speed_at(25), gain / 0.6, 0.05 * gain + 1e-5) << rate << " " << deformable;
      }
    }
  }
}

TEST(Deformables, RideAConveyorAndADeformingCollider) {
  SoftScene scene(1);
  scene.add_fixed("belt", box_of(4, 1, 1), {0, -0.5, 0}).surface_velocity = {0.5, 0, 0};
  Mesh lift = grid_floor(2, 0.5);
  std::vector<Vec3> raised = lift.mesh->vertices;
  for (Vec3& vertex : raised) vertex += {0.1, 0.5, 0};
  lift.animation = std::make_shared<MeshAnimation>(MeshAnimation{{0, 1}, {lift.mesh->vertices, raised}});
  scene.add_fixed("lift", lift, {0, 0, 3}).type = BodyType::kKinematic;
  for (const double z : {0.0, 3.0})
    scene.add_deformable(cloth_grid({-0.1, 0.002, z}, kUnitX * 0.2, kUnitZ * 0.2, 3, 3));
  const Frame frame = scene.bake().frames[20];
  EXPECT_LT(length(mean_of(frame.deformables[0].velocities) - Vec3{0.5, 0, 0}), 1e-3);
  EXPECT_LT(length(mean_of(frame.deformables[1].velocities) - Vec3{0.1, 0.5, 0}), 1e-3);
}

TEST(Ropes, HangOverTheEdgesOfABeamAndOverEachOther) {
  SoftScene scene(3, 1);
  scene.materials[0].linear_damping = 3;
  scene.add_fixed("beam", box_of(0.03, 0.03, 1), {0.02, -0.03, 0});
  scene.add_deformable(rope_between({-0.5, 0, 0}, {0.55, 0, 0}, 11));
  scene.add_deformable(rope_between({3, 0, -0.5}, {3, 0, 0.5}, 7)).pins = {{{0, 7}}};
  scene.add_deformable(rope_between({2.5, 0.05, 0}, {3.5, 0.05, 0}, 11));
  const Baked baked = scene.bake();
  for (const int deformable : {0, 2}) {
    const Aabb box = bounds_around(baked.frames.back().deformables[deformable].points);
    EXPECT_NEAR(box.high.y, 0, 0.04);
    EXPECT_LT(box.low.y, -0.4);
  }
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(SoftBodies, StackWithBodiesAndEachOther) {
  SoftScene scene(8);
  scene.sleep_enabled = true;
  scene.add_ground();
  scene.add("board", box_of(0.4, 0.02, 0.4), {0, 0.01, 0});
  scene.add("lid", box_of(0.1, 0.05, 0.1), {0, 0.3, 0});
  scene.add_deformable(soft_box({-0.15, 0.03, -0.15}, {0.3, 0.1, 0.3}, {3, 1, 3}, 3e5));
  scene.add_deformable(soft_box({-0.1, 0.15, -0.1}, {0.2, 0.1, 0.2}, {2, 1, 2}, 3e5));
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("lid").pose.position.y, 0.245, 0.008);
  EXPECT_LT(length(baked.last("board").pose.position - Vec3{0, 0.01, 0}), 1e-3);
  EXPECT_EQ(baked.frames.back().metrics.awake_bodies, 0U);
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Shells, BounceOnTheirPressure) {
  SoftScene scene(1.2);
  scene.solver.step_rate = 600;
  scene.add_ground();
  scene.add_deformable(shell_ball({0, 1, 0}, 0.15, 5e3)).damping_time = 1e-4;
  const Baked baked = scene.bake();
  double rebound = 0;
  for (std::size_t f = 13; f < baked.frames.size(); ++f)
    rebound = std::max(rebound, mean_of(baked.frames[f].deformables[0].points).y);
  EXPECT_GT(rebound, 0.4);
  EXPECT_LT(rebound, 1);
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Deformables, SleepAndWakeWhenTheirSupportGoes) {
  SoftScene scene(3.4);
  scene.sleep_enabled = true;
  scene.add_fixed("table", box_of(1, 0.1, 1), {0, -0.05, 0}).vanish_time = 3;
  scene.add_deformable(cloth_grid({0, 0.01, 0}, kUnitX * 0.2, kUnitZ * 0.2, 3, 3));
  const Baked baked = scene.bake();
  EXPECT_TRUE(baked.frames[70].deformables[0].asleep);
  EXPECT_NEAR(baked.frames.back().deformables[0].velocities[0].y, -0.4 * kGravity, 0.1);
}

}  // namespace
}  // namespace kiln::testing
