#include "core/geometry/united_shape.h"

#include "core/base/disjoint_sets.h"
#include "core/geometry/bvh.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"
#include "core/geometry/tessellate.h"
#include "core/geometry/union_surface.h"

namespace kiln {
namespace {

// Of a group's volume. Parts that only touch share less than this through rounding and facets, and keep their exact
// sum.
constexpr double kLeastOverlap = 1e-4;

// A ball has about the square of its segments in triangles. The budget is chosen to take about a second. Where facets
// cross at an angle their errors cancel, so many coarse parts are still right to about 1e-4.
constexpr double kRoundTriangles = 2e5;
constexpr int kFewestSegments = 24;

bool has_inside(const Part& part) {
  const auto* mesh = std::get_if<Mesh>(&part.primitive);
  if (mesh == nullptr) return !std::holds_alternative<Plane>(part.primitive);
  return mesh->solid ? is_closed(*mesh->mesh) : shell_thickness(*mesh) == 0;
}

// The facets of a round primitive lie inside it. This moves them out until they cut off as much as they add.
void restore_volume(const Primitive& primitive, int segments, TriangleMesh& facets) {
  const double widening = std::sqrt(2 * kPi / segments / math::sin_pi(2.0 / segments));
  for (Vec3& vertex : facets.vertices) vertex = times(vertex, {widening, 1, widening});
  if (std::holds_alternative<Cylinder>(primitive) || std::holds_alternative<Cone>(primitive)) return;
  // With chords of angle a along its meridians, a ball keeps cos(a / 2)^2 of its volume.
  const double swelling = 1 / math::cbrt(square(math::cos_pi(1.0 / segments)));
  const auto* capsule = std::get_if<Capsule>(&primitive);
  const double half_length = capsule != nullptr ? capsule->half_length : 0;
  for (Vec3& vertex : facets.vertices) {
    if (half_length > 0 && std::abs(vertex.y) <= half_length) continue;  // the tube is right already
    const Vec3 centre = kUnitY * std::copysign(half_length, vertex.y);
    vertex = centre + (vertex - centre) * swelling;
  }
  const double excess =
      math::cbrt(enclosed_mass_properties(facets).volume / summed_mass_properties({{Part{primitive}}}).volume);
  for (Vec3& vertex : facets.vertices) vertex = vertex / excess;
}

// Those whose bounds overlap, in order of their first members.
std::vector<std::vector<ShapeSolid>> groups_of(const std::vector<ShapeSolid>& solids) {
  constexpr double kFlush = 1e-9;  // of a part's size: bounds that overlap by less only touch
  std::vector<std::uint32_t> items;
  std::vector<Aabb> boxes;
  for (std::uint32_t i = 0; solids.size() > 1 && i < solids.size(); ++i) {
    if (!has_inside(solids[i].part)) continue;
    const Aabb box = bounds_of(Shape{{solids[i].part}});
    items.push_back(i);
    boxes.push_back(grown(box, -kFlush * min_component(box.size())));
  }
  Bvh tree;
  tree.build(boxes);
  DisjointSets sets(solids.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    tree.query([&](const Aabb& box) { return overlaps(box, boxes[item]); },
               [&](std::uint32_t other) { sets.join(items[item], items[other]); });
  }
  std::vector<std::vector<ShapeSolid>> groups(solids.size());
  for (std::uint32_t i = 0; i < solids.size(); ++i) groups[sets.root_of(i)].push_back(solids[i]);
  std::erase_if(groups, [](const std::vector<ShapeSolid>& group) { return group.empty(); });
  return groups;
}

// One part for the group, if its members overlap.
std::optional<Part> union_of(const std::vector<ShapeSolid>& group, int segments) {
  if (group.size() == 1 && !(std::holds_alternative<Mesh>(group[0].part.primitive) && has_inside(group[0].part)))
    return std::nullopt;
  TriangleMesh facets;
  double sum = 0;
  for (const ShapeSolid& solid : group) {
    add_facets(solid.part, segments, facets);
    sum += summed_mass_properties({{solid.parts.begin(), solid.parts.end()}}).volume;
  }
  auto surface = std::make_shared<const TriangleMesh>(union_surface(std::move(facets)));
  const double volume = enclosed_mass_properties(*surface).volume;
  if (!(volume > 0 && volume < sum * (1 - kLeastOverlap))) return std::nullopt;
  return Part{Mesh{std::move(surface), true}};
}

}  // namespace

std::vector<ShapeSolid> solids_of(const Shape& shape) {
  const auto whole_of = [](const Part& part) {
    const auto* hull = std::get_if<Hull>(&part.primitive);
    return hull != nullptr ? hull->whole : nullptr;
  };
  std::vector<ShapeSolid> solids;
  for (auto first = shape.parts.begin(); first != shape.parts.end();) {
    const std::shared_ptr<const TriangleMesh> whole = whole_of(*first);
    auto last = first + 1;
    while (whole && last != shape.parts.end() && whole_of(*last) == whole && last->pose == first->pose) ++last;
    solids.push_back({whole ? Part{Mesh{whole, true}, first->pose} : *first, {first, last}});
    first = last;
  }
  return solids;
}

void add_facets(const Part& part, int segments, TriangleMesh& facets) {
  const auto* mesh = std::get_if<Mesh>(&part.primitive);
  TriangleMesh own = mesh != nullptr ? *mesh->mesh : tessellate({{{part.primitive}}}, {segments}).mesh;
  if (is_round(part)) restore_volume(part.primitive, segments, own);
  const bool faces_inward = mesh != nullptr && !mesh->solid && enclosed_mass_properties(own).volume < 0;
  // Equal balls then have the same facets, however they are turned.
  const Pose pose = std::holds_alternative<Sphere>(part.primitive) ? Pose{part.pose.position} : part.pose;
  const auto first = static_cast<std::uint32_t>(facets.vertices.size());
  for (const Vec3& vertex : own.vertices) facets.vertices.push_back(to_parent(pose, vertex));
  for (const auto& [a, b, c] : own.triangles)
    facets.triangles.push_back({first + a, first + (faces_inward ? c : b), first + (faces_inward ? b : c)});
}

std::optional<Shape> united(const Shape& shape, int most_segments) {
  const auto round_parts = static_cast<double>(std::ranges::count_if(shape.parts, is_round));
  const int affordable = 4 * static_cast<int>(std::sqrt(kRoundTriangles / std::max(1.0, round_parts)) / 4);
  const int segments = std::min(std::max(affordable, kFewestSegments), most_segments);
  Shape result;
  bool overlap = false;
  for (const std::vector<ShapeSolid>& group : groups_of(solids_of(shape))) {
    if (std::optional<Part> part = union_of(group, segments)) {
      result.parts.push_back(std::move(*part));
      overlap = true;
      continue;
    }
    for (const ShapeSolid& solid : group)
      result.parts.insert(result.parts.end(), solid.parts.begin(), solid.parts.end());
  }
  return overlap ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace kiln
