#include "core/forces/hollows.h"

#include "core/base/disjoint_sets.h"
#include "core/base/ids.h"
#include "core/forces/sealed_surface.h"
#include "core/geometry/ray.h"

namespace kiln {
namespace {

// Calls visit(corners, depths) for the one or two triangles of a face that are under water.
template <class Visit>
void for_wet_triangles(const std::array<Vec3, 3>& face, const Waterline& water, const Visit& visit) {
  const Vec3 depths{water.depth_of(face[0]), water.depth_of(face[1]), water.depth_of(face[2])};
  if (max_component(depths) <= 0) return;
  std::array<Vec3, 4> points;
  std::array<double, 4> wet_depths{};
  int count = 0;
  for (int i = 2, j = 0; j < 3; i = j++) {
    if ((depths[i] > 0) != (depths[j] > 0))
      points[count++] = face[i] + (face[j] - face[i]) * (depths[i] / (depths[i] - depths[j]));
    if (depths[j] <= 0) continue;
    wet_depths[count] = depths[j];
    points[count++] = face[j];
  }
  for (int i = 2; i < count; ++i)
    visit(Mat3{points[0], points[i - 1], points[i]}, Vec3{wet_depths[0], wet_depths[i - 1], wet_depths[i]});
}

// Adds the integrals of the depth, and of a point times the depth, over a triangle.
void add_depth_integrals(const Mat3& points, const Vec3& depths, double area, Submerged& sum) {
  const double total = depths.x + depths.y + depths.z;
  sum.volume += area * total / 3;
  sum.moment += points * (depths + splat(total)) * (area / 12);
}

// Adds the upright column between a face and the waterline, which is negative if the face looks down. A face that is
// left out, as it was dry a moment ago, then costs only the second order of its depth.
void add_column(const std::array<Vec3, 3>& face, const Waterline& water, Submerged& sum) {
  for_wet_triangles(face, water, [&](const Mat3& points, const Vec3& depths) {
    const double area = dot(cross(points.y - points.x, points.z - points.x), water.normal) / 2;
    add_depth_integrals(points + outer(water.normal, depths / 2), depths, area, sum);
  });
}

// A connected part of the surface under water.
struct WetPatch {
  std::vector<Triangle> faces;
  Submerged columns;
  std::uint32_t deepest = 0;  // vertex
  bool was_wet = false;
  bool is_dry = false;
};

}  // namespace

bool may_be_hollow(const Shape& shape) {
  return shape.parts.size() > 2 || std::ranges::any_of(shape.parts, [](const Part& part) {
           const auto* hull = std::get_if<Hull>(&part.primitive);
           return hull != nullptr ? hull->whole != nullptr : std::holds_alternative<Mesh>(part.primitive);
         });
}

Hollows::Hollows(const Shape& shape) : surface_(sealed_surface(shape)), outward_(outward_directions(surface_)) {
  constexpr double kSliverWidth = 1e-8;  // of the size; union_surface leaves some that are a tenth as wide
  const double size = length(bounds_of(surface_.vertices).size());
  least_volume_ = kSliverWidth * size * size * size;
}

std::vector<Triangle> Hollows::flood(const Waterline& water, std::vector<char>& wet) const {
  const auto vertices = static_cast<std::uint32_t>(surface_.vertices.size());
  wet.resize(vertices);
  std::vector<double> depths(vertices);
  for (std::uint32_t v = 0; v < vertices; ++v) depths[v] = water.depth_of(surface_.vertices[v]);
  DisjointSets sets(vertices);
  for (const Triangle& face : surface_.triangles) {
    for (int i = 2, j = 0; j < 3; i = j++) {
      if (depths[face[i]] > 0 && depths[face[j]] > 0) sets.join(face[i], face[j]);
    }
  }

  std::vector<WetPatch> patches;
  std::vector<std::uint32_t> patch_of(vertices, kNone);
  for (std::uint32_t v = 0; v < vertices; ++v) {
    if (!(depths[v] > 0)) continue;
    const std::uint32_t first = sets.root_of(v);
    patch_of[v] = first == v ? patches.size() : patch_of[first];
    if (first == v) patches.push_back({.deepest = v});
    WetPatch& patch = patches[patch_of[v]];
    if (depths[v] > depths[patch.deepest]) patch.deepest = v;
    patch.was_wet = patch.was_wet || wet[v] != 0;
  }
  // A lone patch is the outside.
  for (const Triangle& face : std::span(surface_.triangles).first(patches.size() > 1 ? surface_.triangles.size() : 0)) {
    const std::uint32_t patch = std::min({patch_of[face[0]], patch_of[face[1]], patch_of[face[2]]});
    if (patch == kNone) continue;
    patches[patch].faces.push_back(face);
    add_column(corners(face), water, patches[patch].columns);
  }

  std::vector<Triangle> dry;
  for (WetPatch& patch : patches) {
    patch.is_dry = patch.columns.volume > 0 && !patch.was_wet;
    if (patch.is_dry) dry.insert(dry.end(), patch.faces.begin(), patch.faces.end());
  }
  // What hangs into a dry basin from above is dry too, and takes some of its room.
  const std::size_t basin_faces = dry.size();
  for (WetPatch& patch : patches) {
    if (patch.columns.volume > 0) continue;
    if (patches.size() > 1 && patch.columns.volume > -least_volume_) {
      patch.is_dry = !patch.was_wet;
      continue;
    }
    patch.is_dry = shelters(std::span(dry).first(basin_faces), water, surface_.vertices[patch.deepest]);
    if (patch.is_dry) dry.insert(dry.end(), patch.faces.begin(), patch.faces.end());
  }

  for (std::uint32_t v = 0; v < vertices; ++v) {
    const bool is_wet =
        patch_of[v] != kNone ? !patches[patch_of[v]].is_dry : wet[v] != 0 && dot(outward_[v], water.normal) > 0;
    wet[v] = is_wet ? 1 : 0;
  }
  return dry;
}

Submerged Hollows::dry_volume(std::span<const Triangle> faces, const Waterline& water) const {
  Submerged sum;
  for (const Triangle& face : faces) add_column(corners(face), water, sum);
  return sum;
}

bool Hollows::shelters(std::span<const Triangle> faces, const Waterline& water, const Vec3& point) const {
  const Ray down{point + water.normal * std::min(0.0, water.depth_of(point)), -water.normal};
  int winding = 0;
  for (const Triangle& face : faces) winding += down.hit(corners(face)).step;
  return winding < 0;
}

Submerged submerged_shell(const TriangleMesh& soup, double thickness, const Waterline& water) {
  Submerged sum;
  for (const auto& [a, b, c] : soup.triangles) {
    // The wet thickness is the depth, less the depth beyond the whole thickness.
    for (const double below : {0.0, thickness}) {
      for_wet_triangles({soup.vertices[a], soup.vertices[b], soup.vertices[c]}, {water.normal, water.level - below},
                        [&](const Mat3& points, const Vec3& depths) {
                          const double area = length(cross(points.y - points.x, points.z - points.x)) / 2;
                          add_depth_integrals(points, depths, below == 0 ? area : -area, sum);
                        });
    }
  }
  return sum;
}

}  // namespace kiln
