#include "core/coupling/liquid_fill.h"

#include <deque>

#include "core/deformable/deformable.h"
#include "core/geometry/shape_extent.h"
#include "core/liquid/boundary/walls.h"
#include "core/liquid/inflow.h"
#include "core/mesh/containment.h"
#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// Shapes that keep a fill out, or in.
class PlacedShapes {
 public:
  void add(const Shape& shape, const Pose& pose) { shapes_.push_back({&shape, pose}); }

  // Adds only the parts that are solid meshes.
  void add_meshes(const Shape& shape, const Pose& pose) {
    for (const Part& part : shape.parts) {
      if (const auto* mesh = std::get_if<Mesh>(&part.primitive); mesh != nullptr && mesh->solid && !mesh->animation)
        add(single_parts_.emplace_back(Shape{{part}}), pose);
    }
  }

  bool hold(const Vec3& point) {
    return std::ranges::any_of(shapes_, [&](const Placed& placed) {
      const Vec3 local = to_local(placed.pose, point);
      return std::ranges::any_of(placed.shape->parts, [&](const Part& part) { return inside_.holds(part, local); });
    });
  }

 private:
  struct Placed {
    const Shape* shape;
    Pose pose;
  };

  std::deque<Shape> single_parts_;
  std::vector<Placed> shapes_;
  Containment inside_;
};

// The poses of the pivots, or nothing for a body that is absent or that nothing touches.
std::vector<std::optional<Pose>> first_pivots(const SceneDescription& scene, const StoredState& start) {
  std::vector<std::optional<Pose>> pivots(scene.bodies.size());
  for (BodyId id = 0; id < pivots.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    if (body.appear_time <= 0 && is_tangible(body)) pivots[id] = keyed_motion(body, {}, 0, Side::kAfter).pose;
  }
  for (const StoredBody& body : start.bodies) {
    if (pivots[body.body]) pivots[body.body] = body.present ? std::optional(body.pose) : std::nullopt;
  }
  return pivots;
}

// Calls visit(site) for the middle of each cube of a lattice that starts at the low corner of the shape's bounds.
void for_each_fill_site(const LiquidFill& fill, double spacing, const std::function<void(const Vec3&)>& visit) {
  const Aabb bounds = bounds_of(fill.shape);
  const Vec3 counts = bounds.size() / spacing;
  for (int z = 0; z + 0.5 < counts.z; ++z) {
    for (int y = 0; y + 0.5 < counts.y; ++y) {
      for (int x = 0; x + 0.5 < counts.x; ++x)
        visit(to_parent(fill.pose, bounds.low + Vec3{x + 0.5, y + 0.5, z + 0.5} * spacing));
    }
  }
}

// The bodies and deformables that may be in a box at the start.
class FirstObstacles {
 public:
  FirstObstacles(const SceneDescription& scene, const StoredState& start, const Aabb& box) : scene_(scene) {
    const std::vector<std::optional<Pose>> pivots = first_pivots(scene, start);
    for (BodyId id = 0; id < pivots.size(); ++id) {
      if (pivots[id]) add_body(id, *pivots[id], box);
    }
    if (!scene.deformables) return;
    for (std::uint32_t item = 0; item < scene.deformables->items.size(); ++item) add_deformable(item, start);
  }

  // Adds those that are solid meshes, within which a search for walls finds none.
  void add_meshes(const LiquidDescription& liquid, PlacedShapes& taken) const {
    for (std::size_t i = 0; i < obstacles.size(); ++i) {
      if (groups_meet(liquid, party_of(scene_, obstacles[i].body))) taken.add_meshes(*shapes_[i], obstacles[i].from);
    }
  }

  std::vector<Obstacle> obstacles;

 private:
  void add_body(BodyId id, const Pose& pivot, const Aabb& box) {
    const Shape& shape = scene_.shapes[scene_.bodies[id].shape];
    const bool deforms = deforms_during(shape, -kInfinity, kInfinity);
    const auto is_plane = [](const Part& part) { return std::holds_alternative<Plane>(part.primitive); };
    if (!deforms && std::ranges::none_of(shape.parts, is_plane) && !overlaps(bounds_of(shape, pivot), box)) return;
    const auto [entry, is_new] = colliders_.try_emplace(scene_.bodies[id].shape);
    if (is_new) entry->second = build_collider(shape, {});
    if (is_new && deforms) deform(entry->second, shape, {}, 0, 1e-6);
    obstacles.push_back({id, &entry->second, pivot, pivot});
    shapes_.push_back(&shape);
  }

  void add_deformable(std::uint32_t item, const StoredState& start) {
    Deformable deformable(scene_, item);
    const auto stored = std::ranges::find(start.deformables, item, &StoredDeformable::item);
    if (stored != start.deformables.end()) deformable.start_from(*stored);
    if (deformable.triangles.empty()) return;
    const TriangleMesh mesh{deformable.state.points, deformable.triangles};
    obstacles.push_back({static_cast<BodyId>(kFirstSurface + item),
                         &sheets_.emplace_back(sheet_collider(mesh.vertices, mesh.triangles))});
    const Mesh surface{std::make_shared<const TriangleMesh>(mesh), deformable.kind != DeformableKind::kCloth};
    shapes_.push_back(&surfaces_.emplace_back(Shape{{{surface}}}));
  }

  const SceneDescription& scene_;
  std::map<std::uint32_t, Collider> colliders_;  // by shape
  std::deque<Collider> sheets_;
  std::deque<Shape> surfaces_;
  std::vector<const Shape*> shapes_;  // by obstacle
};

void add_stored(const StoredLiquid& stored, liquid::Particles& particles) {
  for (std::size_t i = 0; i < stored.points.size(); ++i) {
    const Vec3 velocity = stored.velocities.empty() ? Vec3{} : stored.velocities[i];
    particles.push_back({.position = stored.points[i], .velocity = liquid::to_float3(velocity), .liquid = stored.item});
  }
}

}  // namespace

liquid::Particles fill_liquids(const SceneDescription& scene, const StoredState& start) {
  const auto& [spacing, liquids, settles] = *scene.liquids;
  Aabb filled;
  for (const LiquidDescription& liquid : liquids) {
    for (const LiquidFill& fill : liquid.fills)
      filled = merged(filled, grown(bounds_of(fill.shape, fill.pose), spacing));
  }
  const FirstObstacles surroundings(scene, start, filled);
  liquid::Solids solids(scene, [&](const Aabb& /*box*/) { return surroundings.obstacles; }, 1, {});
  if (filled != Aabb{}) solids.cover(filled);
  liquid::WallFinder walls(solids, spacing);

  liquid::Particles particles;
  for (std::uint32_t index = 0; index < liquids.size(); ++index) {
    if (const auto stored = std::ranges::find(start.liquids, index, &StoredLiquid::item);
        stored != start.liquids.end()) {
      add_stored(*stored, particles);
      continue;
    }
    PlacedShapes taken;
    surroundings.add_meshes(liquids[index], taken);
    for (const LiquidDescription& earlier : std::span(liquids).first(index)) {
      for (const LiquidFill& fill : earlier.fills) {
        if (groups_meet(earlier, liquids[index])) taken.add(fill.shape, fill.pose);
      }
    }
    for (const LiquidFill& fill : liquids[index].fills) {
      PlacedShapes own;
      own.add(fill.shape, fill.pose);
      for_each_fill_site(fill, spacing, [&](const Vec3& site) {
        if (own.hold(site) && walls.has_room_at(site, index) && !taken.hold(site))
          particles.push_back({.position = site, .velocity = liquid::to_float3(fill.velocity), .liquid = index});
      });
      taken.add(fill.shape, fill.pose);
    }
  }
  return particles;
}

}  // namespace kiln
