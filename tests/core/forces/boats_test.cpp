// Hollow shapes in water.
#include <gtest/gtest.h>

#include "core/build/meshes/mesh_shape.h"
#include "core/mesh/topology.h"
#include "tests/core/geometry/sample_meshes.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

// A tub 2 m square and 1 m deep, with its pivot under its floor. Its boards touch, and overlap by `lap`.
Shape tub_of_boards(double lap = 0) {
  Shape tub{{{box_of(2, 0.1, 2), {{0, 0.05, 0}}}}};
  for (const double side : {-0.95, 0.95}) {
    tub.parts.push_back({box_of(0.1, 0.9 + lap, 2), {{side, 0.55 - lap / 2, 0}}});
    tub.parts.push_back({box_of(1.8 + 2 * lap, 0.9 + lap, 0.1), {{0, 0.55 - lap / 2, side}}});
  }
  return tub;
}

Shape as_mesh(const Shape& boxes, MeshForm form) {
  TriangleMesh mesh;
  for (const Part& part : boxes.parts)
    append(mesh, samples::box_mesh(std::get<Box>(part.primitive).half_size * 2, part.pose.position));
  return make_mesh_shape(repaired({mesh}), form, {}).shape;
}

Shape tub_of_one_sheet() {
  TriangleMesh mesh = samples::box_mesh({2, 1, 2}, {0, 0.5, 0});
  mesh.triangles.erase(mesh.triangles.begin() + 6, mesh.triangles.begin() + 8);
  return shape_of(Mesh{std::make_shared<const TriangleMesh>(mesh)});
}

std::vector<Shape> tubs() {
  return {tub_of_boards(), tub_of_boards(0.1), as_mesh(tub_of_boards(), MeshForm::kConcave),
          as_mesh(tub_of_boards(0.05), MeshForm::kDecomposed), tub_of_one_sheet()};
}

TestScene afloat(const Shape& shape, double mass, double height, const Quat& rotation = {}) {
  TestScene scene(8);
  scene.solver.quality = Quality::kDraft;
  scene.forces = {{Water{.damping = 4}}};
  BodyDescription& boat = scene.add("boat", shape, {0, height, 0}, rotation);
  boat.mass = mass;
  boat.centre_of_mass = {0, 0.2, 0};
  return scene;
}

double last_height(const TestScene& scene) { return scene.bake().last("boat").pose.position.y; }

TEST(Boats, ATubRightsItselfAndFloatsByAllThatItDisplaces) {
  for (const Shape& tub : tubs())
    EXPECT_NEAR(last_height(afloat(tub, 1600, 0.3, from_rotation_vector({0.25, 0, 0.1}))), -0.4, 2e-4);
}

TEST(Boats, CargoLiesDryAndWeighsInFull) {
  for (const Shape& tub : tubs()) {
    TestScene scene = afloat(tub, 1600, -0.4);
    scene.add("crate", box_of(1, 0.5, 1), {0, -0.05, 0}).mass = 400;  // lighter than water
    EXPECT_NEAR(last_height(scene), -0.5, 2e-4);
  }
}

TEST(Boats, CargoLiesDryInAKeyedBoatButFloatsInAStaticPool) {
  for (const BodyType type : {BodyType::kKinematic, BodyType::kStatic}) {
    TestScene scene = afloat(tub_of_boards(), 1, -0.8);
    scene.bodies[0].type = type;
    if (type == BodyType::kKinematic) scene.bodies[0].keys = {{0, scene.bodies[0].pose}};
    scene.add("crate", box_of(1, 0.2, 1), {0, -0.6, 0}).mass = 100;
    EXPECT_NEAR(scene.bake().last("crate").pose.position.y, type == BodyType::kStatic ? 0 : -0.6, 1e-3);
  }
}

TEST(Boats, ATubIsSwampedOnceItsRimIsUnder) {
  for (const Shape& tub : tubs()) {
    EXPECT_NEAR(last_height(afloat(tub, 3900, -0.95)), -0.975, 2e-4);
    EXPECT_LT(last_height(afloat(tub, 4100, -0.95)), -3);
    EXPECT_LT(last_height(afloat(tub, 2000, -0.4, about_axis_degrees(kUnitX, 70))), -3);
    EXPECT_LT(last_height(afloat(tub, 2000, 0.8, about_axis_degrees(kUnitX, 180))), -3);
  }
}

TEST(Boats, ASwampedTubFloatsByItsBoardsAlone) {
  const double boards_under_half = 0.4 + 0.4 * (4 - 1.8 * 1.8);
  EXPECT_NEAR(last_height(afloat(tub_of_boards(), 1000 * boards_under_half, -1.1)), -0.5, 2e-3);
}

TEST(Boats, AHoleSinksATubOnlyUnderTheWaterline) {
  Shape tub = tub_of_boards();
  tub.parts[1] = {box_of(0.1, 0.5, 2), {{-0.95, 0.35, 0}}};  // a slit from 0.6 to 0.61
  tub.parts.push_back({box_of(0.1, 0.39, 2), {{-0.95, 0.805, 0}}});
  EXPECT_NEAR(last_height(afloat(tub, 2200, -0.5)), -0.55, 2e-3);
  EXPECT_LT(last_height(afloat(tub, 2600, -0.5)), -3);
  tub = tub_of_boards();
  tub.parts.erase(tub.parts.begin());  // a ring
  EXPECT_LT(last_height(afloat(tub, 1600, 0)), -3);
}

TEST(Boats, ASealedHollowComesUpFromTheDeep) {
  const Shape tank{{{box_of(2, 1, 2), {{0, 0.5, 0}}}, {box_of(1.8, 0.8, 1.8), {{0, 0.5, 0}}}}};
  EXPECT_NEAR(last_height(afloat(as_mesh(tank, MeshForm::kConcave), 1600, -2)), -0.4, 2e-4);
}

TEST(Boats, PartsThatOverlapDisplaceTheirUnion) {
  const Shape cross{{{box_of(3, 0.5, 1), {{0, 0.25, 0}}}, {box_of(1, 0.5, 3), {{0, 0.25, 0}}}}};
  EXPECT_NEAR(last_height(afloat(cross, 1500, 0)), -0.3, 1e-5);
}

TEST(Boats, ASheetFloatsByTheShellThatGivesItsMass) {
  TestScene scene = afloat(shape_of(grid_floor(2, 0.5)), 6, 0);
  scene.bodies[0].centre_of_mass.reset();
  EXPECT_NEAR(last_height(scene), -0.006, 1e-5);
}

}  // namespace
}  // namespace kiln::testing
