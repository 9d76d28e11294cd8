// A body stays on its own side of a mesh, and comes out of one that it starts in.
#include <gtest/gtest.h>

#include "core/mesh/topology.h"
#include "tests/core/geometry/sample_meshes.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

TestScene draft_for(double duration) {
  TestScene scene(duration);
  scene.solver.quality = Quality::kDraft;
  return scene;
}

// Its top is at y = 0. The second shell has faces inside the first, which are no way out.
Mesh block_of_shells() {
  TriangleMesh mesh = samples::box_mesh({4, 2, 4}, {0, -1, 0});
  append(mesh, samples::box_mesh({5, 1, 3}, {0, -0.7, 0}));
  return {std::make_shared<const TriangleMesh>(mesh), true};
}

void expect_comes_out(const TestScene& scene, const std::string& what) {
  const std::vector<BodySample> track = scene.bake().track("prop");
  EXPECT_NEAR(track.back().pose.position.y, 0.1, 2e-3) << what;
  for (const BodySample& sample : track) ASSERT_LT(sample.pose.position.y, 0.103) << what;
}

TEST(Burial, EveryShapeComesOutOfEveryKindOfGround) {
  Mesh field = grid_floor(8, 0.5);
  field.ground_up = kUnitY;
  for (const Specimen& specimen : specimens(0.1)) {
    for (const double depth : {0.02, 0.3}) {
      for (const Part& ground : {Part{block_of_shells()}, Part{field}, Part{box_of(4, 2, 4), {{0, -1, 0}}}}) {
        TestScene scene = draft_for(12);
        scene.sleep_enabled = true;
        scene.add("ground", Shape{{ground}}, {}).type = BodyType::kStatic;
        scene.add("prop", specimen.shape, {0, -depth, 0});
        expect_comes_out(scene, specimen.name + " at " + std::to_string(depth));
      }
    }
  }
}

TEST(Burial, ABodyComesOutOfAMeshThatMovesOrAppears) {
  for (int variant = 0; variant < 5; ++variant) {
    TestScene scene = draft_for(4);
    scene.add_ground({0, -2, 0});
    scene.add("prop", cube_of(0.2), {0, -0.3, 0}).appear_time = variant == 0 ? 0.33 : 0;
    BodyDescription& block = scene.add("block", block_of_shells(), {});
    block.type = variant < 2 ? BodyType::kStatic : variant == 2 ? BodyType::kDynamic : BodyType::kKinematic;
    block.appear_time = variant == 1 ? 0.1 : 0;
    if (variant == 3) block.keys = {{0, {}}, {4, {{0.5, 0, 0}}}};
    if (variant == 4) block.keys = {{0.1, {{0, -0.6, 0}}}, {0.1, {}}};
    expect_comes_out(scene, std::to_string(variant));
  }
}

TEST(Burial, ABodyTakesTheNearestWayOut) {
  TestScene scene = draft_for(3);
  scene.gravity = {};
  const Quat turn = from_rotation_vector({0.3, 0.5, -0.2});
  scene.add_fixed("block", block_of_shells(), {}, turn);
  scene.add("prop", Sphere{0.1}, rotate(turn, {0.3, -1, 1.8}));
  EXPECT_LT(length(unrotate(turn, scene.bake().last("prop").pose.position) - Vec3{0.3, -1, 2.1}), 2e-3);
}

TEST(Burial, ABodyInACavityStaysThere) {
  TriangleMesh room = samples::box_mesh(splat(1));
  std::ranges::for_each(room.triangles, flip);
  append(room, samples::box_mesh(splat(1.2)));
  TestScene scene = draft_for(1);
  scene.add_fixed("room", Mesh{std::make_shared<const TriangleMesh>(room), true}, {});
  scene.add("prop", cube_of(0.2), {});
  EXPECT_NEAR(scene.bake().last("prop").pose.position.y, -0.4, 1e-3);
}

TEST(Sides, AWeightDoesNotPressADeckOfCardsThroughASoup) {
  for (const int cells : {1, 20}) {
    TestScene scene = draft_for(0.8);
    scene.add_fixed("floor", grid_floor(cells, 4.0 / cells), {});
    RandomStream random(cells);
    for (int i = 0; i < 36; ++i) {
      const Vec3 place{random.between(-0.01, 0.01), 0.3 + 0.001 * i, random.between(-0.01, 0.01)};
      scene.add("card" + std::to_string(i), box_of(0.09, 0.0003, 0.06), place,
                about_axis(kUnitY, random.between(0, 3)));
    }
    scene.add("weight", cube_of(0.1), {0, 1, 0});
    const Baked baked = scene.bake();
    for (const BodySample& body : baked.frames.back().bodies) EXPECT_GT(body.pose.position.y, -1e-4) << cells;
  }
}

TEST(Sides, SheetsAndSpinningRingsStayAboveASoup) {
  for (int index = 0; index < 48; ++index) {
    TestScene scene = draft_for(1);
    scene.sleep_enabled = true;
    scene.add_fixed("floor", index % 2 == 0 ? grid_floor(1, 40) : grid_floor(40, 0.5), {});
    RandomStream random(9, index);
    const bool is_ring = index % 3 == 0;
    BodyDescription& body =
        scene.add("thin", is_ring ? ring_of(0.01, 0.001) : grid_floor(1, 0.1), {0, 0.3, 0}, any_rotation(random));
    body.velocity = -kUnitY * random.between(0, 10);
    body.angular_velocity = any_point(random) * (is_ring ? 200 : 30);
    EXPECT_GT(scene.bake().last("thin").pose.position.y, -1e-4) << index;
  }
}

TEST(Sides, ASheetThatIsLaidOnASoupStaysAndSlidesOffItsEdge) {
  TestScene scene(1, 0);
  scene.add_fixed("table", grid_floor(4, 0.25), {});
  scene.add("sheet", grid_floor(1, 0.1), {}).velocity = {1, 0, 0.1};
  const std::vector<BodySample> track = scene.bake().track("sheet");
  EXPECT_LT(length(track[10].pose.position - Vec3{0.4, 0, 0.04}), 1e-5);
  EXPECT_LT(track.back().pose.position.y, -0.5);
}

TEST(Soups, BearACornerThatIsPressedIntoTheFootOfAWall) {
  for (const double depth : {1e-6, 3e-6, 1e-5}) {
    TestScene scene(0.5);
    const auto room = std::make_shared<const TriangleMesh>(samples::box_mesh({2, 2, 2}, {-1, 1, 0}));
    scene.add_fixed("room", Mesh{room, false}, {});
    scene.add("wedge", hull_of({{0, 0, 0.3}, {-0.1, 0, 0.25}, {-0.1, 0, 0.35}, {-0.06, 0.04, 0.3}}), {depth, 0, 0});
    const Baked baked = scene.bake();
    for (const Frame& frame : baked.frames) ASSERT_LT(frame.metrics.kinetic_energy, 1e-9) << depth;
  }
}

}  // namespace
}  // namespace kiln::testing
