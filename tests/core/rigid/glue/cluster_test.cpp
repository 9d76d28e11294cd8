// Pieces that hold together move as the uncut body does.
#include "tests/core/rigid/glue/glued_scene.h"

namespace kiln::testing {
namespace {

constexpr double kUnbreakable = 1e12;

// Bakes a slab whole and in bricks, and returns the farthest that a brick gets from its place in the whole.
// arrange(scene, piece) adds all else, given the piece that holds the corner at (-0.5, 0.85, -0.3).
double departure_from_whole(const Twist& velocity, const std::function<void(GluedScene&, BodyId)>& arrange) {
  const auto make = [&](int along_x, int along_y) {
    GluedScene scene(0.8);
    const std::vector<BodyId> slab = scene.bricks({-0.5, 0.85, -0.3}, {1, 0.3, 0.6}, along_x, along_y);
    scene.set_moving(slab, kUnitY, velocity);
    arrange(scene, 0);
    scene.glue(slab, kUnbreakable);
    return scene;
  };
  const GluedScene cut = make(4, 3);
  const Baked whole = make(1, 1).bake(), pieces = cut.bake();
  EXPECT_GT(whole.drift(), 0.05);
  double farthest = 0;
  for (std::size_t frame = 0; frame < whole.frames.size(); ++frame) {
    for (BodyId id = 0; id < 12; ++id) {
      const Vec3 place = to_parent(whole.frames[frame].bodies[0].pose, cut.bodies[id].pose.position - kUnitY);
      farthest = std::max(farthest, length(pieces.frames[frame].bodies[id].pose.position - place));
    }
  }
  return farthest;
}

constexpr Twist kTumble{{1, 0, 0}, {1, 0.5, 2}};

TEST(GluedCluster, TumblesAsTheWholeUnderEachIntegrator) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kBackwardEuler, Integrator::kMidpoint}) {
    EXPECT_LT(departure_from_whole(kTumble, [&](GluedScene& scene, BodyId) { scene.solver.integrator = integrator; }),
              1e-9);
  }
}

TEST(GluedCluster, LandsAndBouncesAsTheWhole) {
  for (const double restitution : {0.0, 0.6}) {
    const auto arrange = [&](GluedScene& scene, BodyId) {
      scene.surface().restitution = restitution;
      scene.timing.duration = 0.48;
      scene.put_fixed(Plane{}, {});
    };
    EXPECT_LT(departure_from_whole(kTumble, arrange), 1e-4) << restitution;
  }
}

TEST(GluedCluster, IsStruckAsTheWhole) {
  const auto arrange = [](GluedScene& scene, BodyId) {
    scene.gravity = {};
    scene.surface().restitution = 0.5;
    scene.bodies[scene.put(Sphere{0.2}, {0.4, 1.1, 1})].velocity.z = -5;
  };
  EXPECT_LT(departure_from_whole({}, arrange), 1e-6);
}

TEST(GluedCluster, TakesSpringsAndDampingAsTheWhole) {
  const auto arrange = [](GluedScene& scene, BodyId piece) {
    scene.materials[0].linear_damping = 0.3;
    scene.materials[0].angular_damping = 0.7;
    const BodyId bob = scene.put(Sphere{0.2}, {-3, 1, 0});
    scene.springs.push_back({piece, kWorld, {-0.5, 0.85, -0.3}, {0, 3, 0}, 2, 5000, 10});
    scene.springs.push_back({bob, piece, {-3, 1, 0}, {-0.5, 0.9, 0}, 2.4, 300, 0});
  };
  EXPECT_LT(departure_from_whole(kTumble, arrange), 1e-7);
}

TEST(GluedCluster, SwingsOnAJointAsTheWhole) {
  const auto arrange = [](GluedScene& scene, BodyId piece) {
    scene.join(JointType::kBall, piece, kWorld, {-0.5, 0.85, -0.3});
  };
  EXPECT_LT(departure_from_whole({}, arrange), 1e-4);
}

TEST(GluedCluster, FloatsAsTheWhole) {
  const auto arrange = [](GluedScene& scene, BodyId) {
    scene.forces.push_back({Water{.level = 0.9, .density = 2000}});
  };
  EXPECT_LT(departure_from_whole({{}, {0.5, 0, 1}}, arrange), 1e-6);
}

TEST(GluedCluster, RidesOnAKeyedBodyAndCarriesALoad) {
  GluedScene scene(0.8, 1);
  const Vec3 travel{1, 0.5, 0};
  const BodyId lift = scene.put_keyed(cube_of(1), kUnitX * -0.5, travel);
  const std::vector<BodyId> shelf = scene.bricks({}, {1, 0.1, 0.4}, 3);
  const BodyId crate = scene.put(cube_of(0.2), {0.5, 0.2, 0.2});
  scene.bodies[crate].velocity = travel;
  scene.glue(shelf, kUnbreakable, {lift});
  const Baked baked = scene.bake();
  for (BodyId id = 1; id <= crate; ++id) {
    const Vec3 moved = baked.frames.back().bodies[id].pose.position - scene.bodies[id].pose.position;
    EXPECT_LT(length(moved - travel * 0.8), id == crate ? 1e-5 : 1e-12) << id;
  }
}

TEST(GluedCluster, FallsWhenThePieceThatHoldsItVanishes) {
  GluedScene scene(0.8);
  scene.sleep_enabled = true;
  scene.put_fixed(cube_of(1), kUnitY * 0.5);
  const std::vector<BodyId> chain = scene.bricks({0, -1, 0}, {0.2, 1, 0.2}, 1, 4);
  scene.bodies[chain[2]].vanish_time = 0.4013;
  scene.glue(chain, kUnbreakable, {0});
  const Baked baked = scene.bake();
  EXPECT_TRUE(baked.frames[9].bodies[chain[0]].asleep);
  const auto fall = [&](BodyId id) {
    return scene.bodies[id].pose.position.y - baked.frames.back().bodies[id].pose.position.y;
  };
  EXPECT_NEAR(fall(chain[0]), kGravity * square(0.8 - 0.4013) / 2, 1e-9);
  EXPECT_NEAR(fall(chain[1]), fall(chain[0]), 1e-12);
  EXPECT_EQ(fall(chain[3]), 0);
}

TEST(GluedCluster, TakesInAPieceThatAppearsOrIsReleased) {
  for (const bool appears : {true, false}) {
    GluedScene scene(0.8);
    scene.gravity = {};
    const std::vector<BodyId> bar = scene.bricks({}, {0.6, 0.2, 0.2}, 3);
    if (appears) {
      scene.bodies[0].appear_time = 0.2013;
    } else {
      scene.bodies[0].type = BodyType::kKinematic;
      scene.bodies[0].keys = {{0, scene.bodies[0].pose}};
      scene.bodies[0].release_time = 0.2013;
    }
    scene.forces.push_back({.effect = Impulse{kUnitX * 24}, .start = 0.4, .bodies = std::vector<BodyId>{2}});
    scene.glue(bar, kUnbreakable);
    const Baked baked = scene.bake();
    for (const BodyId id : bar) EXPECT_NEAR(baked.frames.back().bodies[id].velocity.x, 1, 1e-12) << appears;
  }
}

}  // namespace
}  // namespace kiln::testing
