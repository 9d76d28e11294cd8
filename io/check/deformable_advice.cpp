#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/containment.h"
#include "core/mesh/topology.h"
#include "io/base/text.h"
#include "io/check/advice.h"
#include "io/deformable/deformable_facts.h"

namespace kiln {
namespace {

constexpr double kGreatStrain = 0.5;

template <class A, class B>
bool groups_let_meet(const A& a, const B& b) {
  return (a.groups & b.collides_with) != 0 && (b.groups & a.collides_with) != 0;
}

// A point counts if all within `slack` of it along the axes is inside too, so that mere touching does not.
bool is_well_inside(const Vec3& point, double slack, const Shape& shape, Containment& containment) {
  for (int i = 0; i < 6; ++i) {
    const Vec3 probe = point + kIdentity.column(i / 2) * (i % 2 == 0 ? slack : -slack);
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
        return (pin.body == id || body.type != BodyType::kDynamic) &&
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

void find_crossing_surfaces(std::span<const DeformableDescription> items, std::vector<Advice>& advice) {
  TriangleMesh all;
  std::vector<std::uint32_t> owners;  // by triangle
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    const std::span<const Triangle> surface = surface_of(items[i]);
    if (!surface.empty()) append(all, {first_points(items[i]), {surface.begin(), surface.end()}});
    owners.resize(all.triangles.size(), i);
  }
  if (owners.empty() || owners.front() == owners.back()) return;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Vec3> crossings;
  SurfaceIndex(all).for_each_crossing([&](std::uint32_t a, std::uint32_t b) {
    if (owners[a] != owners[b] && groups_let_meet(items[owners[a]], items[owners[b]]))
      crossings.try_emplace({owners[a], owners[b]}, all.vertices[all.triangles[a][0]]);
  });
  for (const auto& [pair, place] : crossings) {
    advice.push_back({"crossing",
                      in_quotes(items[pair.first].name) + " and " + in_quotes(items[pair.second].name) +
                          " start through each other near " + point_text(place) +
                          ", and contact will keep them so; move them apart",
                      kNone, kNone, items[pair.first].name});
  }
}

void advise_on_stiffness(const DeformableDescription& item, const SceneDescription& scene,
                         std::vector<Advice>& advice) {
  const auto tell = [&](double strain, const std::string& cause, const std::string& fix) {
    if (strain <= kGreatStrain) return;
    advice.push_back({"too_soft",
                      in_quotes(item.name) + " would be strained by about " + rounded_text(100 * strain, 2) + "% by " +
                          cause + "; " + fix,
                      kNone, kNone, item.name});
  };
  if (const auto* solid = std::get_if<SoftSolid>(&item.form)) {
    const auto [low, high] = std::ranges::minmax(item.points, {}, [&](const Vec3& p) { return dot(p, scene.gravity); });
    tell(scene.materials[item.material].density * dot(high - low, scene.gravity) / solid->youngs_modulus,
         "its own weight", "raise youngs_modulus, which is in pascals, or check its size and density");
  }
  if (const auto* shell = std::get_if<Shell>(&item.form)) {
    const TriangleMesh skin{item.points, shell->triangles};
    const double radius = 3 * enclosed_mass_properties(skin).volume / surface_area(skin);
    tell(shell->pressure * radius / (2 * shell->stretch_stiffness), "its pressure",
         "raise stretch_stiffness, or lower pressure, which counts from the air's");
  }
}

}  // namespace

void advise_on_deformables(const SceneDescription& scene, std::vector<Advice>& advice) {
  if (!scene.deformables) return;
  find_buried(scene, advice);
  find_crossing_surfaces(deformables_of(scene), advice);
  for (const DeformableDescription& item : deformables_of(scene)) {
    const auto size = unlikely_size(bounds_of(item.points), scene.unit);
    if (size && !std::holds_alternative<Rope>(item.form))  // a long rope is nothing strange
      advice.push_back({"wrong_unit", in_quotes(item.name) + " " + *size, kNone, kNone, item.name});
    advise_on_stiffness(item, scene, advice);
  }
}

}  // namespace kiln
