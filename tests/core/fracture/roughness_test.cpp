#include <gtest/gtest.h>

#include <map>

#include "core/base/parallel.h"
#include "core/geometry/render_mesh.h"
#include "core/mesh/surface_index.h"
#include "tests/core/fracture/solids.h"

namespace kiln::testing::solids {
namespace {

constexpr std::uint32_t kCore = 7;  // the inner material

const RenderMesh& shown_of(const Fragment& fragment) { return *surface_of(fragment).render->mesh; }

// A triangle of a render mesh, in the frame of the whole.
struct ShownTriangle {
  bool is_inner = false;
  std::array<Vec3, 3> points, normals;
  std::array<Float2, 3> uvs{};

  Vec3 area() const { return cross(points[1] - points[0], points[2] - points[0]) / 2; }
};

std::vector<ShownTriangle> shown_triangles(const std::vector<Fragment>& fragments) {
  std::vector<ShownTriangle> all;
  for (const Fragment& fragment : fragments) {
    const RenderMesh& mesh = shown_of(fragment);
    auto triangle = mesh.triangles.begin();
    for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face) {
      for (const auto end = triangle + (mesh.face_sizes[face] - 2); triangle != end; ++triangle) {
        ShownTriangle shown{!mesh.slots.empty() && mesh.slots[mesh.slot_of(face)].material == kCore};
        for (int i = 0; i < 3; ++i) {
          shown.points[i] = mesh.vertices[mesh.corners[(*triangle)[i]]] + fragment.pivot;
          shown.normals[i] = to_vec3(mesh.at(mesh.normals, (*triangle)[i]));
          shown.uvs[i] = mesh.at(mesh.uv_sets.at(0).uvs, (*triangle)[i]);
        }
        all.push_back(shown);
      }
    }
  }
  return all;
}

double shown_area(const std::vector<ShownTriangle>& triangles, bool is_inner) {
  double area = 0;
  for (const ShownTriangle& triangle : triangles) area += triangle.is_inner == is_inner ? length(triangle.area()) : 0;
  return area;
}

std::vector<Fragment> rough_fracture(const Shape& whole, FracturePattern pattern, const CrackRoughness& roughness) {
  pattern.inner_material = kCore;
  pattern.roughness = roughness;
  return fracture(whole, pattern);
}

// Each inner triangle has one twin, with the same points and the opposite normals.
void expect_twins(const std::vector<ShownTriangle>& triangles) {
  std::map<std::array<double, 3>, std::vector<const ShownTriangle*>> by_middle;
  for (const ShownTriangle& triangle : triangles) {
    const Vec3 key = (triangle.points[0] + triangle.points[1] + triangle.points[2]) * 1e6 + splat(0.123);
    if (triangle.is_inner) by_middle[{std::floor(key.x), std::floor(key.y), std::floor(key.z)}].push_back(&triangle);
  }
  for (const auto& [middle, twins] : by_middle) {
    ASSERT_EQ(twins.size(), 2);
    for (int i = 0; i < 3; ++i) {
      ASSERT_LT(length(twins[0]->points[i] - twins[1]->points[(3 - i) % 3]), 1e-14);
      ASSERT_LT(length(twins[0]->normals[i] + twins[1]->normals[(3 - i) % 3]), 1e-6);
    }
  }
}

void expect_rough_and_whole(const Shape& whole, const FracturePattern& pattern, double detail) {
  const std::vector<Fragment> flat = rough_fracture(whole, pattern, {}),
                              rough = rough_fracture(whole, pattern, {1, detail});
  ASSERT_EQ(rough.size(), flat.size());
  const TriangleMesh skin = tessellate(whole).mesh;
  const SurfaceIndex index(skin);
  double volume = 0;
  for (std::size_t i = 0; i < rough.size(); ++i) {
    EXPECT_EQ(tessellate(rough[i].shape).mesh.vertices, tessellate(flat[i].shape).mesh.vertices);
    ASSERT_TRUE(is_sound(shown_of(rough[i])));
    const TriangleMesh mesh = triangle_mesh_of(shown_of(rough[i]));
    EXPECT_TRUE(is_closed(mesh));
    EXPECT_GT(enclosed_mass_properties(mesh).volume, 0);
    volume += enclosed_mass_properties(mesh).volume;
    int crossings = 0, outside = 0;
    SurfaceIndex(mesh).for_each_crossing([&](std::uint32_t, std::uint32_t) { ++crossings; });
    for (const Vec3& vertex : mesh.vertices)
      outside += index.distance(vertex + rough[i].pivot, 1) > 1e-8 && !index.encloses(vertex + rough[i].pivot) ? 1 : 0;
    EXPECT_EQ(crossings, 0);
    EXPECT_EQ(outside, 0);
  }
  EXPECT_NEAR(volume / mass_properties(whole).volume, 1, 1e-9);
  const std::vector<ShownTriangle> triangles = shown_triangles(rough);
  EXPECT_NEAR(shown_area(triangles, false) / surface_area(skin), 1, 1e-9);  // a fold would add to it
  EXPECT_GT(shown_area(triangles, true), 1.01 * shown_area(shown_triangles(flat), true));
  expect_twins(triangles);
}

TEST(RoughCracks, MatchAndStayWithinTheBody) {
  for (const Shape& whole : {shape_of(box_of(2, 0.2, 1.5)), shape_of(rock_of(1, 5)), hollow_cube(), coil(2, 0.5)}) {
    expect_rough_and_whole(whole, {.cells = 12, .seed = 1}, 0.08);
    expect_rough_and_whole(whole, {.cells = 20, .seed = 2, .impact = PaneImpact{{}, kUnitY}}, 0.08);
    expect_rough_and_whole(whole, {.cells = 12, .seed = 3, .grain = WoodGrain{{0.6, 0, 0.8}, 3}}, 0.04);
  }
}

TEST(RoughCracks, FillEachPartOfACompound) {
  const Shape pair{{{cube_of(1), {{-1, 0, 0}}}, {box_of(1, 2, 1), {{1, 0, 0}}}}};
  expect_rough_and_whole(pair, {.cells = 8}, 0.08);
}

// Two cells have one flat crack, and a box's UVs are its coordinates.
TEST(RoughCracks, AreJaggedOnTheSurfaceAndLeaveItsTextureInPlace) {
  const Shape cube = shape_of(cube_of(1));
  const std::vector<ShownTriangle> flat = shown_triangles(rough_fracture(cube, {2, 1}, {}));
  const ShownTriangle& crack = *std::ranges::find(flat, true, &ShownTriangle::is_inner);
  const std::vector<Fragment> halves = rough_fracture(cube, {2, 1}, {0.5, 0.02});
  double farthest = 0;
  int on_front = 0;
  for (const ShownTriangle& triangle : shown_triangles(halves)) {
    for (int i = 0; i < 3; ++i) {
      const Vec3& point = triangle.points[i];
      if (triangle.is_inner) {
        EXPECT_GT(dot(triangle.normals[i], triangle.area()), 0);
        if (max_component(abs(point)) > 0.5 - 1e-12)
          farthest = std::max(farthest, std::abs(dot(point - crack.points[0], crack.normals[0])));
      } else if (triangle.normals[i] == kUnitZ) {
        ++on_front;
        EXPECT_NEAR(point.z, 0.5, 1e-12);
        EXPECT_NEAR(triangle.uvs[i][0], 0.5 + point.x, 1e-6);
        EXPECT_NEAR(triangle.uvs[i][1], 0.5 + point.y, 1e-6);
      }
    }
  }
  EXPECT_GT(on_front, 100);
  EXPECT_GT(farthest, 0.02);
  EXPECT_LT(farthest, 0.15);
}

TEST(RoughCracks, HaveTrianglesOfTheWidthThatIsAsked) {
  const std::vector<ShownTriangle> triangles = shown_triangles(rough_fracture(shape_of(cube_of(1)), {3}, {0.01, 0.02}));
  const auto count = static_cast<double>(std::ranges::count(triangles, true, &ShownTriangle::is_inner));
  EXPECT_NEAR(shown_area(triangles, true) / count / (std::sqrt(3) / 4 * square(0.02)), 1, 0.2);
}

// The large bumps are then many triangles high, and must survive the mending of small folds.
TEST(RoughCracks, StayRoughAtAFineDetail) {
  const Shape cube = shape_of(cube_of(1));
  const double flat = shown_area(shown_triangles(rough_fracture(cube, {3}, {})), true);
  EXPECT_GT(shown_area(shown_triangles(rough_fracture(cube, {3}, {1, 0.008})), true), 1.05 * flat);
}

// How many times as fast the normals of a bar's cracks turn across it as along it.
double fibrousness(const std::optional<WoodGrain>& grain) {
  const std::vector<Fragment> pieces =
      rough_fracture(shape_of(box_of(8, 1, 1)), {.cells = 10, .grain = grain}, {0.5, 0.03});
  std::array<double, 2> turn{}, way{};
  for (const ShownTriangle& triangle : shown_triangles(pieces)) {
    if (!triangle.is_inner) continue;
    const Vec3 edge = triangle.points[1] - triangle.points[0];
    const std::size_t is_along = largest_axis(abs(edge)) == 0 ? 1 : 0;
    turn[is_along] += length(triangle.normals[1] - triangle.normals[0]);
    way[is_along] += length(edge);
  }
  return (turn[0] / way[0]) / (turn[1] / way[1]);
}

TEST(RoughCracks, HaveFibresAlongTheGrain) {
  EXPECT_NEAR(fibrousness({}), 1, 0.3);
  EXPECT_GT(fibrousness(WoodGrain{kUnitX, 8}), 5);
}

TEST(RoughCracks, DoNotDependOnTheThreads) {
  const auto vertices = [](int threads) {
    std::vector<std::vector<Vec3>> all;
    run_with_threads(threads, [&] {
      for (const Fragment& f : rough_fracture(hollow_cube(), {30}, {1, 0.1})) all.push_back(shown_of(f).vertices);
    });
    return all;
  };
  EXPECT_EQ(vertices(1), vertices(3));
}

}  // namespace
}  // namespace kiln::testing::solids
