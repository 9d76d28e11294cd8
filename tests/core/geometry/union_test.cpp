// What parts or shells share weighs once.
#include <gtest/gtest.h>

#include <set>

#include "core/build/fracture/fracture.h"
#include "core/build/meshes/mesh_shape.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/topology.h"
#include "tests/core/geometry/sample_meshes.h"

namespace kiln {
namespace {

void expect_same_mass(const MassProperties& found, const MassProperties& wanted, double tolerance) {
  EXPECT_NEAR(found.volume / wanted.volume, 1, tolerance);
  EXPECT_LT(length(found.centre - wanted.centre), tolerance * math::cbrt(wanted.volume));
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_LT(length((found.inertia - wanted.inertia).column(axis)), tolerance * wanted.inertia.column(axis)[axis]);
}

Shape shape_of_shells(const std::vector<TriangleMesh>& shells, MeshForm form = MeshForm::kConcave) {
  TriangleMesh mesh;
  for (const TriangleMesh& shell : shells) append(mesh, shell);
  return make_mesh_shape(repaired({mesh}), form, {}).shape;
}

// Boxes on a lattice have faces, edges and corners in common, and some hide others.
TEST(Union, BoxesOnALatticeWeighWhatTheirCellsDo) {
  for (const int count : {3, 20, 150}) {
    RandomStream random(count);
    const Pose turn{{5, -3, 2}, samples::random_rotation(random)};
    const auto whole_numbers = [&](double low, double high) {
      const Vec3 v = samples::random_vector(random, low, high);
      return Vec3{std::floor(v.x), std::floor(v.y), std::floor(v.z)};
    };
    Shape boxes;
    std::vector<TriangleMesh> shells;
    std::set<std::array<double, 3>> cells;
    for (int i = 0; i < count; ++i) {
      const Vec3 size = whole_numbers(1, 5);
      const Vec3 low = whole_numbers(0, 2 * math::cbrt(count));
      boxes.parts.push_back({Box{size / 2}, turn * Pose{low + size / 2}});
      shells.push_back(samples::box_mesh(size, low + size / 2));
      for (int k = 0; k < 64; ++k) {
        const Vec3 cell{k % 4 * 1.0, std::floor(k % 16 / 4.0), std::floor(k / 16.0)};
        if (max_component(cell - size) < 0) cells.insert({low.x + cell.x, low.y + cell.y, low.z + cell.z});
      }
    }
    Shape cubes;
    for (const auto& [x, y, z] : cells)
      cubes.parts.push_back({Box{splat(0.5)}, turn * Pose{Vec3{x, y, z} + splat(0.5)}});
    Shape mesh = shape_of_shells(shells);
    mesh.parts[0].pose = turn;
    expect_same_mass(mass_properties(boxes), summed_mass_properties(cubes), 1e-5);
    expect_same_mass(mass_properties(mesh), summed_mass_properties(cubes), 1e-5);
    EXPECT_EQ(mass_properties(cubes).inertia, summed_mass_properties(cubes).inertia);
  }
}

TEST(Union, RoundPartsMatchClosedForms) {
  const Quat askew = from_rotation_vector({0.3, 1, -0.4});
  EXPECT_NEAR(mass_properties({{{Sphere{1}}, {Sphere{1}, {{0.6, 0.8, 0}}}}}).volume, 9 * kPi / 4, 1e-4);
  const Shape crossed{{{Cylinder{1, 2}}, {Cylinder{1, 2}, {{}, about_axis_degrees(kUnitX, 90)}}}};
  EXPECT_NEAR(mass_properties(crossed).volume, 8 * kPi - 16.0 / 3, 2e-3);
  expect_same_mass(mass_properties({{{Sphere{1}}, {Sphere{1}, {{}, askew}}}}), mass_properties({{{Sphere{1}}}}), 1e-5);
  const Vec3 end = rotate(askew, kUnitY);
  expect_same_mass(mass_properties({{{Cylinder{1, 1}, {{}, askew}}, {Sphere{1}, {end}}, {Sphere{1}, {-end}}}}),
                   mass_properties({{{Capsule{1, 1}, {{}, askew}}}}), 3e-4);
}

TEST(Union, PartsThatOnlyTouchKeepTheirExactSum) {
  const Shape shape{{{Box{{2, 1, 2}}}, {Sphere{1}, {{0, 2, 0}}}, {Sphere{1}, {{1.2, 3.6, 0}}}}};
  EXPECT_EQ(mass_properties(shape).inertia, summed_mass_properties(shape).inertia);
}

TEST(Union, ACavityStaysEmptyExceptWhereAPartFillsIt) {
  TriangleMesh cavity = samples::box_mesh(splat(2));
  std::ranges::for_each(cavity.triangles, flip);
  EXPECT_NEAR(
      mass_properties(shape_of_shells({samples::box_mesh(splat(3)), cavity, samples::box_mesh({5, 1, 1})})).volume, 23,
      1e-5);
  Shape compound = shape_of_shells({samples::box_mesh(splat(3)), samples::box_mesh(splat(2))});
  compound.parts.push_back({Box{{2.5, 0.5, 0.5}}});
  EXPECT_NEAR(mass_properties(compound).volume, 23, 1e-5);
}

TEST(Union, ADecomposedMeshWeighsWhatItsSolidDoes) {
  Shape cross = shape_of_shells({samples::box_mesh({3, 1, 1}), samples::box_mesh({1, 1, 3})}, MeshForm::kDecomposed);
  EXPECT_NEAR(mass_properties(cross).volume, 5, 1e-5);
  cross.parts.push_back({Box{{0.5, 1.5, 0.5}}});
  EXPECT_NEAR(mass_properties(scaled(cross, 2)).volume, 56, 1e-4);
}

TEST(Union, FragmentsAddUpToItAndDoNotOverlap) {
  const Shape compound{{{Box{{1.5, 0.5, 0.5}}}, {Box{{0.5, 0.5, 1.5}}, {{0.4, 0.2, 0}}}}};
  const Shape mesh = shape_of_shells({samples::box_mesh({3, 1, 1}), samples::box_mesh({1, 1, 3}, {0.4, 0.2, 0})});
  for (const Shape& shape : {compound, mesh}) {
    double volume = 0;
    Vec3 moment;
    for (const Fragment& fragment : fracture(shape, {.cells = 12, .seed = 3})) {
      EXPECT_NEAR(mass_properties(fragment.shape).volume, fragment.volume, 1e-6);
      volume += fragment.volume;
      moment += fragment.centre * fragment.volume;
    }
    EXPECT_NEAR(volume, 5.2, 1e-4);
    EXPECT_LT(length(moment / volume - mass_properties(compound).centre), 1e-4);
  }
}

}  // namespace
}  // namespace kiln
