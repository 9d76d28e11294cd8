#include "core/geometry/shape_extent.h"

#include <map>

#include "core/geometry/mass_properties.h"
#include "core/geometry/render_mesh.h"

namespace kiln {
namespace {

// A primitive is the hull of a few balls and discs. A disc lies across y, and a point is a ball of no radius.
struct Round {
  Vec3 centre;
  double ball_radius = 0, disc_radius = 0;
};

template <class Visit>
void for_each_round(const Primitive& primitive, const Visit& visit) {
  if (const auto* sphere = std::get_if<Sphere>(&primitive)) {
    visit({{}, sphere->radius});
  } else if (const auto* box = std::get_if<Box>(&primitive)) {
    for (int i = 0; i < 8; ++i) visit({times(box->half_size, {i & 1 ? 1.0 : -1, i & 2 ? 1.0 : -1, i & 4 ? 1.0 : -1})});
  } else if (const auto* capsule = std::get_if<Capsule>(&primitive)) {
    for (const double side : {-1, 1}) visit({kUnitY * (side * capsule->half_length), capsule->radius});
  } else if (const auto* cylinder = std::get_if<Cylinder>(&primitive)) {
    for (const double side : {-1, 1}) visit({kUnitY * (side * cylinder->half_height), 0, cylinder->radius});
  } else if (const auto* cone = std::get_if<Cone>(&primitive)) {
    visit({kUnitY * -cone->half_height, 0, cone->radius});
    visit({kUnitY * cone->half_height, 0, cone->top_radius});
  } else if (const auto* hull = std::get_if<Hull>(&primitive)) {
    for (const Vec3& vertex : hull->hull->vertices) visit({vertex});
  } else if (const auto* mesh = std::get_if<Mesh>(&primitive)) {
    for (const Vec3& vertex : mesh->mesh->vertices) visit({vertex});
  }
}

// Applies `change` to a copy of what is shared.
template <class Value, class Change>
void replace(std::shared_ptr<const Value>& shared, const Change& change) {
  if (!shared) return;
  auto copy = std::make_shared<Value>(*shared);
  change(*copy);
  shared = std::move(copy);
}

struct Scaler {
  double k;
  std::map<std::shared_ptr<const TriangleMesh>, std::shared_ptr<const TriangleMesh>>&
      wholes;  // scaled, so that hulls still share them

  void operator()(std::vector<Vec3>& points) const {
    for (Vec3& point : points) point *= k;
  }
  void operator()(Plane&) const {}
  void operator()(Sphere& sphere) const { sphere.radius *= k; }
  void operator()(Box& box) const { box.half_size *= k; }
  void operator()(Capsule& capsule) const { capsule = {capsule.radius * k, capsule.half_length * k}; }
  void operator()(Cylinder& cylinder) const { cylinder = {cylinder.radius * k, cylinder.half_height * k}; }
  void operator()(Cone& cone) const { cone = {cone.radius * k, cone.top_radius * k, cone.half_height * k}; }
  void operator()(Hull& hull) const {
    replace(hull.hull, [&](ConvexHull& copy) { (*this)(copy.vertices); });
    replace(hull.mass, [&](MassProperties& mass) {
      mass = {mass.volume * k * k * k, mass.centre * k, mass.inertia * (k * k * k * k * k)};
    });
    const auto [entry, is_new] = wholes.try_emplace(hull.whole, hull.whole);
    if (is_new) replace(entry->second, [&](TriangleMesh& copy) { (*this)(copy.vertices); });
    hull.whole = entry->second;
  }
  void operator()(Mesh& mesh) const {
    replace(mesh.mesh, [&](TriangleMesh& copy) { (*this)(copy.vertices); });
    replace(mesh.render, [&](RenderSurface& copy) { copy.placement = Affine{kIdentity * k} * copy.placement; });
    replace(mesh.animation, [&](MeshAnimation& copy) { std::ranges::for_each(copy.vertices, *this); });
  }
};

}  // namespace

Aabb bounds_of(const Shape& shape, const Pose& pose) {
  Aabb bounds;
  for (const Part& part : shape.parts) {
    const Pose placed = pose * part.pose;
    const Vec3 axis = rotate(placed.rotation, kUnitY);
    const Vec3 unit_disc{length(cross(axis, kUnitX)), length(cross(axis, kUnitY)), length(cross(axis, kUnitZ))};
    for_each_round(part.primitive, [&](const Round& round) {
      const Vec3 centre = to_parent(placed, round.centre),
                 half = splat(round.ball_radius) + unit_disc * round.disc_radius;
      bounds = merged(bounds, Aabb{centre - half, centre + half});
    });
  }
  return bounds;
}

Vec3 farthest_point(const Shape& shape, const Vec3& direction) {
  Vec3 farthest;
  double farthest_height = -kInfinity;
  for (const Part& part : shape.parts) {
    const Vec3 local = unrotate(part.pose.rotation, direction), across = normalized_or(reject(local, kUnitY), {});
    const bool is_turned = part.pose.rotation != Quat{};  // a mesh seldom is, and has many points
    for_each_round(part.primitive, [&](const Round& round) {
      const Vec3 own = round.centre + local * round.ball_radius + across * round.disc_radius;
      const Vec3 point = is_turned ? to_parent(part.pose, own) : part.pose.position + own;
      if (dot(point, direction) <= farthest_height) return;
      farthest = point;
      farthest_height = dot(point, direction);
    });
  }
  return farthest;
}

double reach_from(const Vec3& centre, const Shape& shape) {
  double reach = 0;
  for (const Part& part : shape.parts) {
    const Vec3 local = to_local(part.pose, centre);
    for_each_round(part.primitive, [&](const Round& round) {
      const Vec3 offset = round.centre - local;
      const double across = length(reject(offset, kUnitY)) + round.disc_radius;
      reach = std::max(reach, std::sqrt(square(across) + square(offset.y)) + round.ball_radius);
    });
  }
  return reach;
}

Shape scaled(Shape shape, double factor) {
  if (factor == 1) return shape;
  std::map<std::shared_ptr<const TriangleMesh>, std::shared_ptr<const TriangleMesh>> wholes;
  for (Part& part : shape.parts) {
    part.pose.position *= factor;
    std::visit(Scaler{factor, wholes}, part.primitive);
  }
  return shape;
}

}  // namespace kiln
