#include "core/build/fracture/fracture.h"

#include <gtest/gtest.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/build/fracture/bonds.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/containment.h"
#include "core/mesh/piece.h"
#include "core/mesh/topology.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {
namespace {

Shape shape_of(const Primitive& primitive) { return {{{primitive}}}; }
Shape solid(TriangleMesh mesh) { return shape_of(Mesh{std::make_shared<TriangleMesh>(std::move(mesh)), true}); }
const Mesh& surface_of(const Fragment& fragment) { return std::get<Mesh>(fragment.display.parts.at(0).primitive); }

// A cube of 2 with a hollow of 1.6.
Shape hollow_cube() {
  TriangleMesh mesh = tessellate(shape_of(cube_of(2))).mesh, hollow = tessellate(shape_of(cube_of(1.6))).mesh;
  std::ranges::for_each(hollow.triangles, flip);
  append(mesh, hollow);
  return solid(mesh);
}

// A tube that is wound `turns` times, and closes on itself like a ring if `rise` is 0.
Shape coil(int turns, double rise) {
  constexpr std::uint32_t kSides = 8, kSteps = 24;
  const std::uint32_t rings = turns * kSteps;
  TriangleMesh mesh;
  for (std::uint32_t i = 0; i < rings; ++i) {
    for (std::uint32_t j = 0; j < kSides; ++j) {
      const double around = 2.0 * i / kSteps, across = 2.0 * j / kSides, radius = 1 + 0.2 * math::cos_pi(across);
      mesh.vertices.push_back({radius * math::cos_pi(around), 0.2 * math::sin_pi(across) + rise * i / kSteps,
                               radius * math::sin_pi(around)});
      const std::uint32_t a = i * kSides + j, b = i * kSides + (j + 1) % kSides;
      const std::uint32_t c = (b + kSides) % (rings * kSides), d = (a + kSides) % (rings * kSides);
      if (rise == 0 || i + 1 < rings) mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
    }
  }
  for (std::uint32_t j = 2, last = (rings - 1) * kSides; rise != 0 && j < kSides; ++j) {
    mesh.triangles.insert(mesh.triangles.end(), {{0, j, j - 1}, {last, last + j - 1, last + j}});
  }
  return solid(mesh);
}

// Inner faces pair up, and the outer ones are the old surface. Folded triangles would add to either.
void expect_areas(const Shape& whole, const std::vector<Fragment>& fragments) {
  double outer = 0, inner = 0;
  SceneDescription scene;
  BondSearch everything{.gap = 0};
  for (const Fragment& fragment : fragments) {
    const auto& [mesh, is_solid, animation, marks, render, ground_up] = surface_of(fragment);
    for (std::size_t i = 0; i < mesh->triangles.size(); ++i) {
      (i + marks.triangles < mesh->triangles.size() ? outer : inner) += length(area_vector(*mesh, mesh->triangles[i]));
    }
    everything.bodies.push_back(scene.bodies.size());
    scene.bodies.push_back({.shape = everything.bodies.back(), .pose = {fragment.pivot}});
    scene.shapes.push_back(fragment.shape);
  }
  double bonded = 0;
  for (const Bond& bond : find_bonds(scene, everything)) bonded += bond.area;
  EXPECT_NEAR(outer / surface_area(tessellate(whole).mesh), 1, 1e-9);
  EXPECT_NEAR(2 * bonded, inner, 1e-5 * inner);
}

void expect_no_gap_or_overlap(const Shape& whole, const std::vector<Fragment>& fragments) {
  Containment containment;
  const auto holds = [&](const Shape& shape, const Vec3& point) {
    return std::ranges::any_of(shape.parts, [&](const Part& part) { return containment.holds(part, point); });
  };
  const Aabb box = bounds_of(tessellate(whole).mesh.vertices);
  RandomStream random(7);
  for (int i = 0; i < 300; ++i) {
    const Vec3 point = box.low + times(box.size(), {random.between(0, 1), random.between(0, 1), random.between(0, 1)});
    const auto owners =
        std::ranges::count_if(fragments, [&](const Fragment& f) { return holds(f.shape, point - f.pivot); });
    ASSERT_EQ(owners, holds(whole, point) ? 1 : 0);
  }
}

std::vector<Fragment> checked_fracture(const Shape& whole, const FracturePattern& pattern) {
  std::vector<Fragment> fragments = fracture(whole, pattern);
  double weighed = 0, colliding = 0, shown = 0;
  for (const Fragment& fragment : fragments) {
    EXPECT_TRUE(is_closed(*surface_of(fragment).mesh));
    EXPECT_LT(length(mass_properties(fragment.shape).centre), 1e-9);
    weighed += mass_properties(fragment.shape).volume;
    colliding += enclosed_mass_properties(tessellate(fragment.shape).mesh).volume;
    shown += mass_properties(fragment.display).volume;
  }
  const double volume = mass_properties(whole).volume;
  EXPECT_NEAR(weighed / volume, 1, 1e-12);
  EXPECT_NEAR(shown / volume, 1, 1e-12);
  EXPECT_NEAR(colliding / volume, 1, 1e-9);
  expect_areas(whole, fragments);
  expect_no_gap_or_overlap(whole, fragments);
  return fragments;
}

TEST(Fracture, CutsABoxOrAHullIntoThatManyHulls) {
  for (const Shape& whole : {shape_of(box_of(4, 2, 0.3)), shape_of(rock_of(1, 5)), shape_of(box_of(2, 2, 0.004))}) {
    for (const std::uint32_t cells : {1, 2, 200}) {
      const std::vector<Fragment> fragments = checked_fracture(whole, {cells, 3});
      EXPECT_EQ(fragments.size(), cells);
      for (const Fragment& fragment : fragments) {
        ASSERT_EQ(fragment.shape.parts.size(), 1);
        EXPECT_TRUE(std::holds_alternative<Hull>(fragment.shape.parts[0].primitive));
      }
    }
  }
}

TEST(Fracture, CutsConcaveAndHollowMeshes) {
  for (const Shape& whole : {hollow_cube(), coil(1, 0), coil(3, 0.5)}) {
    for (const std::uint32_t cells : {1, 2, 3, 10, 60}) {
      for (const std::uint64_t seed : {0, 1}) {
        SCOPED_TRACE(std::to_string(cells) + " cells, seed " + std::to_string(seed));
        EXPECT_GE(checked_fracture(whole, {cells, seed}).size(), cells);
      }
    }
  }
}

TEST(Fracture, KeepsAHollowInItsPieceAndPartsWhatDoesNotTouch) {
  EXPECT_EQ(fracture(hollow_cube(), {1}).size(), 1);
  EXPECT_EQ(fracture(hollow_cube(), {2}).size(), 2);
  const std::vector<Fragment> fragments = fracture(coil(3, 0.5), {2});
  EXPECT_GT(fragments.size(), 2);
  for (const Fragment& fragment : fragments) EXPECT_EQ(separate(make_piece(*surface_of(fragment).mesh)).size(), 1);
}

TEST(Fracture, MakesAFewHullsOfAPieceWithACorner) {
  const std::vector<Fragment> fragments = fracture(hollow_cube(), {60});
  EXPECT_TRUE(std::ranges::any_of(fragments, [](const Fragment& f) { return f.shape.parts.size() > 1; }));
}

TEST(Fracture, DependsOnTheSeedAndNotOnTheThreads) {
  const auto pivots = [](std::uint64_t seed, int threads) {
    std::vector<Vec3> all;
    run_with_threads(threads, [&] {
      for (const Fragment& fragment : fracture(hollow_cube(), {40, seed})) all.push_back(fragment.pivot);
    });
    return all;
  };
  EXPECT_EQ(pivots(1, 1), pivots(1, 3));
  EXPECT_NE(pivots(1, 1), pivots(2, 1));
}

TEST(Fracture, IsDenserNearItsFocus) {
  const FractureFocus focus{{1, 0, 0}, 0.5, 0.6};
  const std::vector<Fragment> fragments = checked_fracture(shape_of(box_of(6, 3, 0.3)), {200, 0, focus});
  const auto near =
      std::ranges::count_if(fragments, [&](const Fragment& f) { return length(f.centre - focus.point) < 0.5; });
  EXPECT_NEAR(near, 120, 10);  // and 9 with no focus
  EXPECT_THROW(fracture(shape_of(cube_of(1)), {10, 0, FractureFocus{{5, 0, 0}, 1}}), InputError);
}

}  // namespace
}  // namespace kiln::testing
