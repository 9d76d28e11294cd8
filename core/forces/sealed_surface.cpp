#include "core/forces/sealed_surface.h"

#include <map>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/ids.h"
#include "core/base/random.h"
#include "core/geometry/ray.h"
#include "core/geometry/shape_extent.h"
#include "core/geometry/union_surface.h"
#include "core/geometry/united_shape.h"

namespace kiln {
namespace {

// Shares of the shape's size. Everything grows by the first, which closes the seams that rounding to floats or to five
// digits leaves. Copies of one corner of the union's surface lie within the second.
constexpr double kSealant = 1e-5, kSameCorner = 1e-10;
constexpr int kHollowSegments = 24;  // around a round part, which keeps its volume

// The same triangles, which share vertices only where they meet as the two sides of an edge. Corner k of triangle t is
// numbered 3 t + k. `rim` gets the edges that have no such other side, by their first corners.
TriangleMesh separate_sheets(const TriangleMesh& soup, std::vector<std::uint32_t>& rim) {
  const auto vertex = [&](std::uint32_t corner) { return soup.triangles[corner / 3][corner % 3]; };
  const auto next = [](std::uint32_t corner) { return corner - corner % 3 + (corner + 1) % 3; };
  const auto corners = static_cast<std::uint32_t>(3 * soup.triangles.size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> edges;
  for (std::uint32_t corner = 0; corner < corners; ++corner)
    edges[{std::min(vertex(corner), vertex(next(corner))), std::max(vertex(corner), vertex(next(corner)))}].push_back(
        corner);
  DisjointSets sets(corners);
  for (const auto& [ends, uses] : edges) {
    if (uses.size() == 2 && vertex(uses[0]) != vertex(uses[1])) {
      sets.join(uses[0], next(uses[1]));
      sets.join(uses[1], next(uses[0]));
    } else {
      rim.insert(rim.end(), uses.begin(), uses.end());
    }
  }
  TriangleMesh sheets{{}, soup.triangles};
  for (std::uint32_t corner = 0; corner < corners; ++corner) {
    const std::uint32_t first = sets.root_of(corner);
    sheets.triangles[corner / 3][corner % 3] =
        first == corner ? sheets.vertices.size() : sheets.triangles[first / 3][first % 3];
    if (first == corner) sheets.vertices.push_back(soup.vertices[vertex(corner)]);
  }
  return sheets;
}

// Closed slabs that reach `depth` beyond the soup on both sides and at its rims.
TriangleMesh thickened(const TriangleMesh& soup, double depth) {
  std::vector<std::uint32_t> rim;
  const TriangleMesh sheets = separate_sheets(soup, rim);
  const std::vector<Vec3> outward = outward_directions(sheets);
  const auto back = static_cast<std::uint32_t>(sheets.vertices.size());
  TriangleMesh slabs = sheets;
  for (const auto& [a, b, c] : sheets.triangles) slabs.triangles.push_back({back + a, back + c, back + b});
  for (const std::uint32_t corner : rim) {
    const Triangle& triangle = sheets.triangles[corner / 3];
    const std::uint32_t from = triangle[corner % 3];
    const std::uint32_t to = triangle[(corner + 1) % 3];
    const Vec3 beyond =
        normalized_or(cross(sheets.vertices[to] - sheets.vertices[from], area_vector(sheets, triangle)), {});
    slabs.vertices[from] += beyond * depth;
    slabs.vertices[to] += beyond * depth;
    slabs.triangles.push_back({to, from, back + from});
    slabs.triangles.push_back({to, back + from, back + to});
  }
  for (std::uint32_t v = 0; v < back; ++v) {
    const Vec3 middle = slabs.vertices[v];
    slabs.vertices[v] = middle + outward[v] * depth;
    slabs.vertices.push_back(middle - outward[v] * depth);
  }
  return slabs;
}

TriangleMesh swollen(TriangleMesh solid, double depth) {
  const std::vector<Vec3> outward = outward_directions(solid);
  for (std::size_t v = 0; v < outward.size(); ++v) solid.vertices[v] += outward[v] * depth;
  return solid;
}

// Joins the vertices that are within `tolerance` of each other, and drops those that no triangle uses.
TriangleMesh welded(const TriangleMesh& mesh, double tolerance) {
  std::vector<std::uint32_t> order(mesh.vertices.size());
  std::iota(order.begin(), order.end(), 0);
  const auto height = [&](std::uint32_t vertex) { return dot(mesh.vertices[vertex] - mesh.vertices[0], kAskew); };
  std::ranges::stable_sort(order, {}, height);
  DisjointSets sets(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i + 1; j < order.size() && height(order[j]) - height(order[i]) <= tolerance; ++j) {
      if (length(mesh.vertices[order[j]] - mesh.vertices[order[i]]) <= tolerance) sets.join(order[i], order[j]);
    }
  }
  TriangleMesh result{{}, mesh.triangles};
  std::vector<std::uint32_t> numbers(order.size(), kNone);
  for (Triangle& triangle : result.triangles) {
    for (std::uint32_t& vertex : triangle) {
      std::uint32_t& number = numbers[sets.root_of(vertex)];
      if (number == kNone) {
        number = result.vertices.size();
        result.vertices.push_back(mesh.vertices[vertex]);
      }
      vertex = number;
    }
  }
  return result;
}

}  // namespace

std::vector<Vec3> outward_directions(const TriangleMesh& mesh) {
  // At a sharp and lopsided corner, the mean normal can lie behind a triangle. A few rounds turn it to this cosine.
  constexpr double kLeastLead = 0.1;
  constexpr int kRounds = 8;
  std::vector<Vec3> normals;
  std::vector<Vec3> directions(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3 area = area_vector(mesh, triangle);
    normals.push_back(normalized_or(area, {}));
    for (int k = 0; k < 3; ++k) {
      const Vec3& corner = mesh.vertices[triangle[k]];
      const double along =
          dot(mesh.vertices[triangle[(k + 1) % 3]] - corner, mesh.vertices[triangle[(k + 2) % 3]] - corner);
      directions[triangle[k]] += normals.back() * math::atan2(2 * length(area), along);
    }
  }
  for (Vec3& direction : directions) direction = normalized_or(direction, {});
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t t = 0; t < normals.size(); ++t) {
      for (const std::uint32_t vertex : mesh.triangles[t]) {
        const double shortfall = kLeastLead - dot(directions[vertex], normals[t]);
        if (shortfall > 0) directions[vertex] = normalized_or(directions[vertex] + normals[t] * shortfall, {});
      }
    }
  }
  return directions;
}

TriangleMesh sealed_surface(const Shape& shape) {
  const Aabb bounds = bounds_of(shape);
  const double size = length(bounds.size());
  TriangleMesh shells;
  for (const ShapeSolid& solid : solids_of(shape)) {
    if (std::holds_alternative<Plane>(solid.part.primitive)) continue;
    TriangleMesh facets;
    add_facets({solid.part.primitive, {solid.part.pose.position - bounds.centre(), solid.part.pose.rotation}},
               kHollowSegments, facets);
    const auto first = static_cast<std::uint32_t>(shells.vertices.size());
    const double depth = kSealant * size * (1 + random_unit(0, first, 0) / 2);  // so that flush faces do not stay so
    const auto* mesh = std::get_if<Mesh>(&solid.part.primitive);
    const bool is_soup = mesh != nullptr && !mesh->solid;
    const TriangleMesh closed = is_soup ? thickened(facets, depth) : swollen(std::move(facets), depth);
    shells.vertices.insert(shells.vertices.end(), closed.vertices.begin(), closed.vertices.end());
    for (const auto& [a, b, c] : closed.triangles) shells.triangles.push_back({first + a, first + b, first + c});
  }
  if (shells.triangles.empty()) return {};
  TriangleMesh surface = welded(union_surface(std::move(shells)), kSameCorner * size);
  for (Vec3& vertex : surface.vertices) vertex += bounds.centre();
  return surface;
}

}  // namespace kiln
