// Pins on other deformables.
#include "core/build/deformables/draft.h"
#include "core/build/deformables/facts.h"
#include "core/mesh/nearest_place.h"

namespace kiln {
namespace {

// From its points to its surface.
double reach_of(const DeformableDescription& item) {
  if (const auto* rope = std::get_if<Rope>(&item.form)) return rope->radius;
  if (const auto* cloth = std::get_if<Cloth>(&item.form)) return cloth->thickness / 2;
  const auto* shell = std::get_if<Shell>(&item.form);
  return shell != nullptr ? shell->thickness / 2 : 0;
}

Vec3 point_of(const Embedded& place, std::span<const Vec3> points) {
  Vec3 sum;
  for (std::size_t k = 0; k < place.points.size(); ++k) sum += points[place.points[k]] * place.weights[k];
  return sum;
}

Embedded place_on_rope(const Rope& rope, std::span<const Vec3> points, const Vec3& point) {
  Embedded best;
  double least = kInfinity;
  for (std::uint32_t to = 1; to < points.size(); ++to) {
    if (std::ranges::binary_search(rope.strand_starts, to)) continue;
    const double share = nearest_share(points[to - 1], points[to], point);
    const Embedded place{{to - 1, to, to, to}, {1 - share, share}};
    if (const double distance = length(point_of(place, points) - point); distance < least) {
      least = distance;
      best = place;
    }
  }
  return best;
}

std::optional<Embedded> place_inside(const SoftSolid& solid, std::span<const Vec3> points, const Vec3& point) {
  for (const Tetrahedron& corners : solid.tetrahedra) {
    const Vec3& last = points[corners[3]];
    const Vec3 weights =
        inverse(Mat3{points[corners[0]] - last, points[corners[1]] - last, points[corners[2]] - last}) * (point - last);
    const double rest = 1 - weights.x - weights.y - weights.z;
    if (min_component(weights) >= 0 && rest >= 0) return Embedded{corners, {weights.x, weights.y, weights.z, rest}};
  }
  return {};
}

std::vector<Embedded> places_on(const DeformableDescription& other, std::span<const Vec3> points) {
  const std::vector<Vec3>& own = first_points(other);
  std::vector<Embedded> places;
  if (const auto* rope = std::get_if<Rope>(&other.form)) {
    for (const Vec3& point : points) places.push_back(place_on_rope(*rope, own, point));
    return places;
  }
  const TriangleMesh mesh{own, {surface_of(other).begin(), surface_of(other).end()}};
  const SurfaceIndex index(mesh);
  const auto* solid = std::get_if<SoftSolid>(&other.form);
  for (const Vec3& point : points) {
    const auto [triangle, weights, distance] = nearest_place(mesh, index, point);
    const auto [a, b, c] = mesh.triangles[triangle];
    const std::optional<Embedded> inside = solid != nullptr ? place_inside(*solid, own, point) : std::nullopt;
    places.push_back(inside.value_or(Embedded{{a, b, c, c}, {weights.x, weights.y, weights.z}}));
  }
  return places;
}

void add_points_near(const DeformableDescription& item, std::span<const Vec3> places, double reach,
                     std::vector<std::uint32_t>& seam) {
  const std::vector<Vec3>& points = first_points(item);
  for (std::uint32_t point = 0; point < points.size(); ++point) {
    const auto is_near = [&](const Vec3& place) { return length_squared(points[point] - place) <= square(reach); };
    if (std::ranges::any_of(places, is_near)) seam.push_back(point);
  }
  sort_without_repeats(seam);
}

// Each stitch is a thread as long as the gap that it starts with, so it neither jerks nor resists a turn.
void sew(const DeformableDescription& item, const DeformableDescription& other, Pin& pin, Stitches& stitches) {
  std::vector<Vec3> points, goals;
  for (const std::uint32_t point : pin.points) points.push_back(first_points(item)[point]);
  stitches.places = places_on(other, points);
  pin.slack.resize(points.size());
  const double contact = reach_of(item) + reach_of(other);
  for (std::size_t i = 0; i < points.size(); ++i) {
    goals.push_back(point_of(stitches.places[i], first_points(other)));
    const double gap = length(goals[i] - points[i]);
    if (gap > 1e-3 * contact) pin.slack[i] = std::max(pin.slack[i], gap);
    std::ranges::copy(stitches.places[i].points, std::back_inserter(stitches.other_seam));
  }
  add_points_near(item, points, 2 * contact, stitches.own_seam);
  add_points_near(other, goals, 2 * contact, stitches.other_seam);
}

}  // namespace

void sew_stitches(DeformableScene& scene) {
  for (DeformableDescription& item : scene.items) {
    for (Pin& pin : item.pins) {
      if (auto* stitches = std::get_if<Stitches>(&pin.goals)) sew(item, scene.items[stitches->item], pin, *stitches);
    }
  }
}

}  // namespace kiln
