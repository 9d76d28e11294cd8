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
#include "tests/core/fracture/solids.h"

namespace kiln::testing {
namespace {

using namespace solids;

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

Vec3 size_of(const Fragment& fragment) { return bounds_of(surface_of(fragment).mesh->vertices).size(); }

TEST(Fracture, CutsAnySolidIntoShardsOrSplinters) {
  for (const Shape& whole : {shape_of(box_of(2, 0.01, 1.5)), shape_of(rock_of(1, 5)), hollow_cube(), coil(1, 0)}) {
    for (const std::uint32_t cells : {3, 4, 40}) {
      SCOPED_TRACE(std::to_string(cells) + " cells");
      const std::vector<Fragment> shards = checked_fracture(whole, {.cells = cells, .impact = PaneImpact{{}, kUnitY}});
      EXPECT_GE(shards.size(), cells);
      EXPECT_LE(shards.size(), 1.5 * cells);
      EXPECT_GE(checked_fracture(whole, {.cells = cells, .grain = WoodGrain{{0.6, 0, 0.8}, 8}}).size(), cells);
    }
  }
}

TEST(Fracture, BreaksAPaneIntoChipsAtTheImpactAndDaggersFarFromIt) {
  const Vec3 impact{0.2, 0.1, 0};
  const std::vector<Fragment> shards =
      checked_fracture(shape_of(box_of(2, 2, 0.01)), {.cells = 200, .seed = 4, .impact = PaneImpact{impact, kUnitZ}});
  ASSERT_EQ(shards.size(), 200);
  double near = 0, near_volume = 0, far = 0, far_volume = 0, daggers = 0, at_impact = 0;
  for (const Fragment& shard : shards) {
    const Mesh& surface = surface_of(shard);
    for (const Triangle& cut : std::span(surface.mesh->triangles).last(surface.inner.triangles))
      ASSERT_NEAR(area_vector(*surface.mesh, cut).z, 0, 1e-14);  // square to the pane
    double least = kInfinity, most = 0;
    for (const Vec3& vertex : surface.mesh->vertices) {
      least = std::min(least, length(reject(vertex + shard.pivot - impact, kUnitZ)));
      most = std::max(most, length(reject(vertex + shard.pivot - impact, kUnitZ)));
    }
    at_impact += least < 1e-3 ? 1 : 0;
    if (most < 0.2) near += 1, near_volume += shard.volume;
    if (length(shard.centre - impact) < 0.6) continue;
    far += 1, far_volume += shard.volume;
    daggers += square(most - least) > 4 * shard.volume / 0.01 ? 1 : 0;  // 4 times as long as wide
  }
  EXPECT_GT(at_impact, 10);
  EXPECT_GT(near, 40);  // of 6, were they spread evenly
  EXPECT_GT(far_volume / far, 20 * near_volume / near);
  EXPECT_GT(daggers, 0.7 * far);
}

TEST(Fracture, GathersShardsInItsFocus) {
  const FractureFocus focus{{0.5, 0, 0}, 0.1, 0.8};
  const std::vector<Fragment> shards = checked_fracture(
      shape_of(box_of(2, 2, 0.01)), {.cells = 200, .focus = focus, .impact = PaneImpact{focus.point, kUnitZ}});
  const auto is_near = [&](const Fragment& shard) { return length(shard.centre - focus.point) < 0.1; };
  EXPECT_NEAR(std::ranges::count_if(shards, is_near), 165, 15);  // 80%, and some of the rest
}

// Squeezed along the grain, the bar is a cube, whose cells are as long one way as another.
TEST(Fracture, MakesSplintersAsSlenderAsAsked) {
  Vec3 sum;
  for (const Fragment& splinter : fracture(shape_of(box_of(1, 6, 1)), {.cells = 300, .grain = WoodGrain{kUnitY, 6}}))
    sum += size_of(splinter);
  EXPECT_NEAR(sum.y / sum.x, 6, 0.4);
  EXPECT_NEAR(sum.y / sum.z, 6, 0.4);
}

}  // namespace
}  // namespace kiln::testing
