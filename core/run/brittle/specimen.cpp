#include "core/run/brittle/specimen.h"

#include "core/base/random.h"
#include "core/collision/closest.h"
#include "core/collision/probes.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/nearest_place.h"
#include "core/peridynamics/fragments.h"
#include "core/run/brittle/piece_colliders.h"
#include "core/subsystem/obstacle.h"

namespace kiln {
namespace {

using peridynamics::Lattice;

constexpr std::size_t kFewestGrainPoints = 8;

// What is shown is what is cut, if it is that very solid: a piece's own mesh, or a convex mesh that collides as a hull.
Shape solid_shape_of(const SceneDescription& scene, const BodyDescription& body) {
  const Shape& shape = scene.shapes[body.shape];
  if (body.display == kNone) return shape;
  const Shape& display = scene.shapes[body.display];
  const auto is_solid_mesh = [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && mesh->solid;
  };
  if (display.parts.empty() || !std::ranges::all_of(display.parts, is_solid_mesh)) return shape;
  const bool is_piece = body.inertia.has_value();
  return is_piece || std::abs(mass_properties(display).volume / mass_properties(shape).volume - 1) < 1e-4 ? display
                                                                                                          : shape;
}

// The nearest of the collider's pieces that are within reach.
Clearance clearance_within(const Collider& collider, const Vec3& point, double reach) {
  Clearance nearest{kInfinity};
  const auto take = [&](const Clearance& own) {
    if (own.distance < nearest.distance) nearest = own;
  };
  for (const Convex& plane : collider.planes) take({dot(point - plane.origin, plane.axes.y), plane.axes.y});
  collider.tree.query([&](const Aabb& box) { return contains(grown(box, reach), point); },
                      [&](std::uint32_t piece) {
                        if (piece < collider.convexes.size())
                          return take(clearance_of(collider.convexes[piece], point));
                        const auto [a, b, c] = corners_of(collider.surface, piece - collider.convexes.size());
                        const Convex triangle{ConvexKind::kTriangle, {}, {a, b, c}};
                        const Vec3 away = point - closest_on_core(triangle, point);
                        take({length(away), normalized_or(away, triangle_normal(triangle))});
                      });
  return nearest;
}

// A pair across each patch of crack. Those further in keep the cell of a slanting patch from reaching far into a piece.
std::vector<CrackSeed> crack_seeds(const Lattice& lattice, std::span<const std::uint32_t> labels, std::uint64_t seed) {
  // Seeds on a lattice would have corners that many cells share, where rounding would decide the faces.
  constexpr double kAcross = 0.35, kJitter = 0.01;
  std::vector<CrackSeed> seeds;
  for (const auto& [centre, normal, a, b] : peridynamics::crack_patches(lattice, labels)) {
    seeds.push_back({centre - normal * (kAcross * lattice.spacing()), a});
    seeds.push_back({centre + normal * (kAcross * lattice.spacing()), b});
  }
  for (const std::uint32_t point : peridynamics::points_lining_cracks(lattice, labels))
    seeds.push_back({lattice.position(point), labels[point]});
  RandomStream random(seed);
  for (CrackSeed& one : seeds) {
    for (int axis = 0; axis < 3; ++axis) one.point[axis] += random.between(-kJitter, kJitter) * lattice.spacing();
  }
  return seeds;
}

// The rigid motion that has the momentum and angular momentum of a label's points.
struct RigidFit {
  Vec3 centre;
  Twist velocity;
};

std::vector<RigidFit> fit_rigid_motions(const peridynamics::BrittleSolid& solid,
                                        std::span<const std::uint32_t> labels) {
  const Lattice& lattice = solid.lattice();
  std::vector<RigidFit> fits(std::ranges::max(labels) + 1);
  std::vector<double> counts(fits.size());
  for (const std::uint32_t label : labels) ++counts[label];
  for (std::uint32_t point = 0; point < labels.size(); ++point) {
    fits[labels[point]].centre += lattice.position(point) / counts[labels[point]];
    fits[labels[point]].velocity.linear += solid.velocity(point) / counts[labels[point]];
  }
  std::vector<Mat3> inertias(fits.size());
  for (std::uint32_t point = 0; point < labels.size(); ++point) {
    RigidFit& fit = fits[labels[point]];
    const Vec3 arm = lattice.position(point) - fit.centre;
    fit.velocity.angular += cross(arm, solid.velocity(point));
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 unit = kIdentity.column(axis);
      inertias[labels[point]].column(axis) += cross(arm, cross(unit, arm)) + unit * (square(lattice.spacing()) / 6);
    }
  }
  for (std::size_t label = 0; label < fits.size(); ++label)
    fits[label].velocity.angular = inverse(inertias[label]) * fits[label].velocity.angular;
  return fits;
}

}  // namespace

Specimen::Specimen(const SceneDescription& scene, const BodyDescription& body, const BrittleBody& brittle)
    : brittle_(brittle),
      shape_(solid_shape_of(scene, body)),
      display_(body.display != kNone ? scene.shapes[body.display] : Shape{}),
      surface_(tessellate(shape_).mesh),
      lattice_(build_collider(shape_, {}), bounds_of(surface_.vertices), brittle.spacing),
      solid_(lattice_, brittle.material, brittle.seed) {}

// A point lies up to a spacing under the surface, so its gap is that of the nearest place on the surface. The normal is
// that at the point itself, which is clear of the other body.
std::vector<peridynamics::Touch> Specimen::touches(const Collider& other, const Pose& pose, double reach) const {
  const double wider = reach + 2 * lattice_.spacing();
  std::vector<peridynamics::Touch> found;
  for (std::uint32_t point = 0; point < lattice_.size(); ++point) {
    if (!lattice_.is_on_surface(point)) continue;
    const Vec3 position = lattice_.position(point);
    const Clearance clearance = clearance_within(other, to_local(pose, position), wider);
    if (clearance.distance > wider) continue;
    const NearestPlace place = nearest_place(surface_, index_, position);
    const auto [a, b, c] = surface_.triangles[place.triangle];
    const Vec3 outside = Mat3{surface_.vertices[a], surface_.vertices[b], surface_.vertices[c]} * place.weights;
    const double gap = clearance_within(other, to_local(pose, outside), wider).distance;
    if (gap < reach) found.push_back({point, rotate(pose.rotation, clearance.normal), gap});
  }
  return found;
}

std::optional<BrokenBody> Specimen::pieces(std::span<const Convex> obstacles) const {
  const std::vector<std::uint32_t> labels =
      peridynamics::label_pieces(solid_, kFewestGrainPoints, brittle_.most_pieces);
  if (labels.size() - std::ranges::count(labels, 0U) < kFewestBrokenPoints) return std::nullopt;
  const double spacing = lattice_.spacing();
  const std::vector<CrackSeed> seeds = crack_seeds(lattice_, labels, brittle_.seed);
  if (seeds.empty()) return std::nullopt;
  const double least_volume = kFewestGrainPoints * square(spacing) * spacing / 2;
  BrokenBody broken{cut_along_cracks(shape_, display_, seeds, least_volume, brittle_.inner_material)};
  if (broken.solid.pieces.size() < 2) return std::nullopt;
  broken.colliders = piece_colliders(broken.solid.pieces, spacing, obstacles);
  const std::vector<RigidFit> fits = fit_rigid_motions(solid_, labels);
  for (const CrackedPiece& piece : broken.solid.pieces) {
    const auto& [centre, velocity] = fits[piece.label];
    broken.velocities.push_back({velocity.at(piece.mass.centre - centre), velocity.angular});
  }
  return broken;
}

}  // namespace kiln
