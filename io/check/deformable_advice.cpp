#include "core/build/deformables/facts.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/containment.h"
#include "core/mesh/topology.h"
#include "core/subsystem/point_forces.h"
#include "core/text/text.h"
#include "io/check/advice.h"

namespace kiln {
namespace {

constexpr double kGreatSag = 0.5, kGreatSwelling = 0.2;  // strains

template <class A, class B>
bool groups_let_meet(const A& a, const B& b) {
  return (a.groups & b.collides_with) != 0 && (b.groups & a.collides_with) != 0;
}

// A point counts if all within `tolerance` of it along the axes is inside too, so that mere touching does not.
bool is_well_inside(const Vec3& point, double tolerance, const Shape& shape, Containment& containment) {
  for (int i = 0; i < 6; ++i) {
    const Vec3 probe = point + kIdentity.column(i / 2) * (i % 2 == 0 ? tolerance : -tolerance);
    if (std::ranges::none_of(shape.parts, [&](const Part& part) { return containment.holds(part, probe); }))
      return false;
  }
  return true;
}

// A rope's end is often tied inside a body on purpose, so pinned points excuse that body.
void find_buried(const SceneDescription& scene, std::vector<Advice>& advice) {
  Containment containment;
  std::vector<Aabb> item_bounds, shape_bounds;
  for (const DeformableDescription& item : deformables_of(scene)) item_bounds.push_back(bounds_of(first_points(item)));
  for (const Shape& shape : scene.shapes) shape_bounds.push_back(bounds_of(shape));
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    const Shape& shape = scene.shapes[body.shape];
    const auto is_plane = [](const Part& part) { return std::holds_alternative<Plane>(part.primitive); };
    const Aabb reach = std::ranges::any_of(shape.parts, is_plane)
                           ? kEverywhere
                           : transformed(shape_bounds[body.shape], to_matrix(body.pose.rotation), body.pose.position);
    for (std::size_t i = 0; i < item_bounds.size(); ++i) {
      const DeformableDescription& item = scene.deformables->items[i];
      if (body.appear_time > 0 || !overlaps(reach, item_bounds[i]) || !groups_let_meet(item, body)) continue;
      const std::vector<Vec3>& points = first_points(item);
      const auto is_inside = [&](const Vec3& point) {
        return is_well_inside(to_local(body.pose, point), 1e-4 * length(item_bounds[i].size()), shape, containment);
      };
      const auto is_rooted = [&](const Pin& pin) {
        return (pin.is_held_to(id) || body.type != BodyType::kDynamic) &&
               std::ranges::any_of(pin.points, [&](std::uint32_t point) { return is_inside(points[point]); });
      };
      const auto first = std::ranges::find_if(points, is_inside);
      if (first == points.end() || std::ranges::any_of(item.pins, is_rooted)) continue;
      advice.push_back({"inside_solid",
                        in_quotes(item.name) + " starts with " +
                            counted(std::ranges::count_if(points, is_inside), "point") + " inside " +
                            in_quotes(body.name) + ", such as the one at " + point_text(*first) + "; move it out",
                        kNone, id, item.name});
    }
  }
}

// The surfaces of all the deformables at the start, as one mesh.
struct AllSurfaces {
  TriangleMesh mesh;
  std::vector<std::uint32_t> owners;  // by triangle
};

using Crossings = std::map<std::pair<std::uint32_t, std::uint32_t>, Vec3>;  // a place for each pair of items

Crossings crossings_of(std::span<const DeformableDescription> items, const AllSurfaces& all,
                       const SurfaceIndex& index) {
  Crossings crossings;
  const auto add = [&](std::uint32_t a, std::uint32_t b, const Vec3& place) {
    if (a != b && groups_let_meet(items[a], items[b])) crossings.try_emplace(std::minmax(a, b), place);
  };
  if (all.owners.front() != all.owners.back()) {
    index.for_each_crossing([&](std::uint32_t a, std::uint32_t b) {
      add(all.owners[a], all.owners[b], all.mesh.vertices[all.mesh.triangles[a][0]]);
    });
  }
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    const auto* rope = std::get_if<Rope>(&items[i].form);
    const std::vector<Vec3>& points = first_points(items[i]);
    for (std::uint32_t at = 1; rope != nullptr && at < points.size(); ++at) {
      if (std::ranges::binary_search(rope->strand_starts, at)) continue;
      const auto visit = [&](std::uint32_t triangle) { add(i, all.owners[triangle], points[at]); };
      index.for_each_pierced(points[at - 1], points[at], visit);
      // The surface may pass right through the point between two segments.
      if (std::ranges::binary_search(rope->strand_starts, at + 1)) continue;
      constexpr double kNear = 1e-3;  // of a segment
      index.for_each_pierced(points[at] + (points[at - 1] - points[at]) * kNear,
                             points[at] + (points[at + 1] - points[at]) * kNear, visit);
    }
  }
  return crossings;
}

// Whether a soft body holds most of another's points, and does not merely touch it.
bool buries(const DeformableDescription& outer, const DeformableDescription& inner) {
  const auto* solid = std::get_if<SoftSolid>(&outer.form);
  if (solid == nullptr || !groups_let_meet(outer, inner)) return false;
  const TriangleMesh skin{first_points(outer), solid->boundary};
  const SurfaceIndex index(skin);
  const double tolerance = 1e-4 * length(bounds_of(skin.vertices).size());
  const auto is_inside = [&](const Vec3& point) {
    return index.encloses(point) && index.distance(point, 2 * tolerance) > tolerance;
  };
  return 2 * std::ranges::count_if(first_points(inner), is_inside) > std::ssize(inner.points);
}

void find_tangled(std::span<const DeformableDescription> items, std::vector<Advice>& advice) {
  AllSurfaces all;
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    const std::span<const Triangle> surface = surface_of(items[i]);
    if (!surface.empty()) append(all.mesh, {first_points(items[i]), {surface.begin(), surface.end()}});
    all.owners.resize(all.mesh.triangles.size(), i);
  }
  if (items.size() < 2 || all.owners.empty()) return;
  const SurfaceIndex index(all.mesh);
  const Crossings crossings = crossings_of(items, all, index);
  for (const auto& [pair, place] : crossings) {
    advice.push_back({"crossing",
                      in_quotes(items[pair.first].name) + " and " + in_quotes(items[pair.second].name) +
                          " start through each other near " + point_text(place) +
                          ", and contact will keep them so; move them apart",
                      kNone, kNone, items[pair.first].name});
  }
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    const Vec3& point = first_points(items[i]).front();
    std::map<std::uint32_t, int> windings;  // by item
    index.cast_ray(point, [&](std::uint32_t triangle, int step) { windings[all.owners[triangle]] += step; });
    for (const auto& [outer, winding] : windings) {
      if (outer != i && winding > 0 && !crossings.contains(std::minmax(i, outer)) && buries(items[outer], items[i])) {
        advice.push_back({"inside_solid",
                          in_quotes(items[i].name) + " starts inside " + in_quotes(items[outer].name) + "; move it out",
                          kNone, kNone, items[i].name});
      }
    }
  }
}

void advise_on_stiffness(const DeformableDescription& item, const SceneDescription& scene,
                         std::vector<Advice>& advice) {
  const auto tell = [&](double strain, const std::string& cause, const std::string& fix) {
    advice.push_back({"too_soft",
                      in_quotes(item.name) + " would be strained by about " + rounded_text(100 * strain, 2) + "% by " +
                          cause + "; " + fix,
                      kNone, kNone, item.name});
  };
  if (const auto* solid = std::get_if<SoftSolid>(&item.form)) {
    const auto [low, high] = std::ranges::minmax(item.points, {}, [&](const Vec3& p) { return dot(p, scene.gravity); });
    const double strain =
        scene.materials[item.material].density * dot(high - low, scene.gravity) / solid->youngs_modulus;
    if (strain > kGreatSag)
      tell(strain, "its own weight", "raise youngs_modulus, which is in pascals, or check its size and density");
  }
  if (const auto* shell = std::get_if<Shell>(&item.form)) {
    // Its skin need not stretch until it is a ball. It stops when the skin holds the gas, or the gas has no pressure
    // left.
    const TriangleMesh skin{item.points, shell->triangles};
    const double radius = std::sqrt(surface_area(skin) / (4 * kPi));
    const double free_volume = enclosed_mass_properties(skin).volume * (1 + shell->pressure / air_pressure(scene.unit));
    const double strain = std::min(shell->pressure * radius / (2 * shell->stretch_stiffness),
                                   math::cbrt(3 * free_volume / (4 * kPi)) / radius - 1);
    if (strain > kGreatSwelling)
      tell(strain, "its pressure", "raise stretch_stiffness, or lower pressure, which counts from the air's");
  }
}

}  // namespace

void advise_on_deformables(const SceneDescription& scene, std::vector<Advice>& advice) {
  if (!scene.deformables) return;
  find_buried(scene, advice);
  find_tangled(deformables_of(scene), advice);
  for (const DeformableDescription& item : deformables_of(scene)) {
    const auto size = unlikely_size(bounds_of(item.points), scene.unit);
    if (size && !std::holds_alternative<Rope>(item.form))  // a long rope is nothing strange
      advice.push_back({"wrong_unit", in_quotes(item.name) + " " + *size, kNone, kNone, item.name});
    advise_on_stiffness(item, scene, advice);
    advise_on_pins(item, scene, advice);
  }
}

}  // namespace kiln
