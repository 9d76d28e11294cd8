#include "core/collision/piece_contacts.h"

#include "core/collision/closest.h"
#include "core/collision/edge_crossings.h"
#include "core/collision/separating_axes.h"

namespace kiln {
namespace {

std::uint32_t triangle_index(const Collider& collider, std::uint32_t piece) { return piece - collider.convexes.size(); }

// The velocity that deformation gives a triangle at `point`, which is measured from the triangle's origin.
Vec3 deformation_at(const Placement& body, std::uint32_t piece, const Convex& triangle, const Vec3& point) {
  const ColliderSurface& surface = body.collider->surface;
  if (!deforms(body) || !is_triangle(triangle)) return {};
  const Triangle& corners = surface.triangles[triangle_index(*body.collider, piece)];
  const Vec3 normal = triangle_normal(triangle);
  Vec3 sum;
  double whole = 0;
  for (int k = 0; k < 3; ++k) {
    const Vec3 p = triangle.axes.column((k + 1) % 3) - point, q = triangle.axes.column((k + 2) % 3) - point;
    const double weight = std::max(0.0, dot(cross(p, q), normal));
    sum += surface.vertex_velocities[corners[k]] * weight;
    whole += weight;
  }
  return body.axes * (whole > 0 ? sum / whole : surface.vertex_velocities[corners[0]]);
}

double lowest_gap(const Manifold& manifold) {
  double lowest = kInfinity;
  for (const ManifoldPoint& point : manifold.points) lowest = std::min(lowest, point.gap);
  return lowest;
}

}  // namespace

PieceCollider::PieceCollider(const Placement& a, const Placement& b, const ContactQuery& query,
                             const std::vector<Contact>& previous, std::vector<Contact>& found)
    : a_(a),
      b_(b),
      query_(query),
      previous_(previous),
      found_(found),
      offset_(b.position - a.position),
      swing_(swing_of(a, query.dt) + swing_of(b, query.dt)) {}

PieceCollider::Piece::Piece(const Placement& owner, std::uint32_t piece, const Vec3& position)
    : body(&owner), index(piece), centre(position) {
  const Collider& collider = *owner.collider;
  const bool is_convex = index < collider.convexes.size();
  if (is_convex || index >= collider.bounded_pieces()) {
    convex = is_convex ? collider.convexes[index] : collider.planes[index - collider.bounded_pieces()];
    if (collider.is_own_piece) {
      convex.origin = position;
      convex.axes = owner.axes;
      return;
    }
    convex.origin = position + owner.axes * convex.origin;
    convex.axes = owner.axes * convex.axes;
    if (is_convex && !collider.is_one_piece()) centre += owner.axes * collider.convex_centres[index];
    return;
  }
  const ColliderSurface& surface = collider.surface;
  Mat3 corners;
  for (int k = 0; k < 3; ++k) {
    const std::uint32_t vertex = surface.triangles[triangle_index(collider, index)][k];
    corners.column(k) = surface.vertices[vertex];
    if (collider.is_deforming) corners.column(k) += surface.vertex_velocities[vertex] * owner.since_deformed;
  }
  const Vec3 middle = corners * splat(1.0 / 3);
  centre += owner.axes * middle;
  convex = {ConvexKind::kTriangle, centre, owner.axes * (corners - Mat3{middle, middle, middle})};
  if (collider.is_deforming) deformation = deformation_at(owner, index, convex, {});
}

// For pieces that are within reach.
void PieceCollider::touch(const Piece& a, const Piece& b, const Separation& now, const Vec3& move, bool loaded) {
  const SweepLimits& limits = query_.limits;
  const Swept at = loaded ? Swept{Encounter::kClear, now, 0} : sweep(a.convex, b.convex, now, move, query_.limits);
  has_swept_ = has_swept_ || at.encounter != Encounter::kClear;
  // Too slow a motion to judge by the sweep must not be stopped at a seam either.
  const bool idle =
      !loaded && at.encounter == Encounter::kClear && now.gap + dot(now.normal, move) < limits.graze_depth + query_.sag;
  const auto slides_past = [&](const Vec3& normal) {
    return idle && are_flush(a.convex, b.convex, normal, limits.graze_depth);
  };
  const Vec3 advance = move * at.fraction, &normal = at.separation.normal;
  std::optional<Piece> ahead;
  if (at.fraction != 0) ahead.emplace(b).convex.origin += advance;
  const Piece& advanced = ahead ? *ahead : b;
  const Exposure of_a = exposure(a, normal), of_b = exposure(b, -normal);
  if (of_a == Exposure::kExposed && of_b == Exposure::kExposed) {
    if (slides_past(normal)) return;
    find_points(a, advanced, at, reach_along(normal, move));
    return emit(a, advanced, advance, at.encounter);
  }

  // The way that parts these pieces leads into the rest of a mesh, so look for ways that do not.
  const bool two_meshes = is_triangle(a.convex) && is_triangle(b.convex);
  if (two_meshes) {
    const bool faces = (of_a == Exposure::kExposed || of_b == Exposure::kExposed) && now.gap > -limits.dead_band;
    if (faces && find_coming_corner(a, advanced, of_a == Exposure::kExposed, at.separation) && !slides_past(normal))
      emit(a, advanced, advance, at.encounter);
    cross_edges({a_, triangle_index(*a_.collider, a.index), a.convex},
                {b_, triangle_index(*b_.collider, b.index), b.convex}, move,
                {query_.margin + swing_, plausible_depth(now.gap, true), query_.limits.graze_depth}, manifold_);
    emit(a, b, {}, Encounter::kClear);
  }
  const bool hidden = of_a == Exposure::kHidden || of_b == Exposure::kHidden;
  // A corner that has sunk into a ridge is hidden from the triangles on both sides, and so it stays once it is lifted.
  if (hidden && !(two_meshes ? now.gap < 0 : loaded || now.gap < -limits.graze_depth / 2)) return;
  for (const bool face_is_a : {true, false}) {
    if ((face_is_a ? of_a : of_b) == Exposure::kExposed) continue;
    find_face_points(a, advanced, face_is_a, reach_along(normal, move), plausible_depth(at.separation.gap, two_meshes));
    if (!manifold_.points.empty() && !slides_past(manifold_.points[0].normal)) emit(a, advanced, advance, at.encounter);
  }
}

void PieceCollider::find_points(const Piece& a, const Piece& b, const Swept& at, double reach) {
  const SweepLimits& limits = query_.limits;
  const double sliver_width = at.encounter == Encounter::kHit ? -1 : limits.graze_depth / 2;
  const auto has_nearest = [&](const Separation& s) {
    return manifold_.is_sliver || s.gap >= reach || lowest_gap(manifold_) <= s.gap + 2 * limits.dead_band;
  };
  Separation nearest = at.separation;
  clip_features(a.convex, b.convex, nearest.normal, reach, sliver_width, manifold_);
  if (has_nearest(nearest)) return;
  if (!nearest.on_a) {
    nearest = exact_separation(a.convex, b.convex, nearest.normal, limits.size);
    clip_features(a.convex, b.convex, nearest.normal, reach, sliver_width, manifold_);
    if (has_nearest(nearest)) return;
  }
  if (manifold_.points.full()) manifold_.points.pop_back();
  manifold_.points.push_back({nearest.on_a.value_or(a.centre), nearest.normal, nearest.gap});
}

Exposure PieceCollider::exposure(const Piece& piece, const Vec3& outward) {
  if (!is_triangle(piece.convex)) return Exposure::kExposed;
  const Placement& body = *piece.body;
  return exposure_of(body.collider->surface, triangle_index(*body.collider, piece.index),
                     transposed_times(body.axes, outward), body.since_deformed);
}

// A point farther behind a surface than this belongs to something beside it, or on the other side of a wall. Two
// triangles that cut each other may part sideways by next to nothing, however deep their meshes are.
double PieceCollider::plausible_depth(double gap, bool two_meshes) const {
  const double depth = query_.limits.graze_depth - 4 * std::min(0.0, gap);
  return two_meshes && gap < query_.limits.dead_band ? depth + 0.01 * query_.limits.size : depth;
}

void PieceCollider::find_face_points(const Piece& a, const Piece& b, bool face_is_a, double reach, double depth) {
  manifold_.points.clear();
  const Piece &face = face_is_a ? a : b, &other = face_is_a ? b : a;
  Vec3 outward = triangle_normal(face.convex);
  const Collider& mesh = *face.body->collider;
  const bool solid = mesh.surface.solid[triangle_index(mesh, face.index)];
  if (!solid && gap_along(face.convex, other.convex, -outward) > gap_along(face.convex, other.convex, outward)) {
    outward = -outward;
  }
  if (exposure(other, -outward) != Exposure::kExposed) return;
  clip_features(a.convex, b.convex, face_is_a ? outward : -outward, reach, -1, manifold_);
  if (lowest_gap(manifold_) < -depth) manifold_.points.clear();
}

// As a ring falls flat, its far side is not the lowest of its neighbours until the moment that it lands. So a corner
// over a face counts if one substep's turn could make it the lowest.
bool PieceCollider::find_coming_corner(const Piece& a, const Piece& b, bool face_is_a, const Separation& nearest) {
  constexpr double kComingSlope = 0.12;  // a little over the 0.1 radians that a body may turn in a fine substep
  const Piece &face = face_is_a ? a : b, &other = face_is_a ? b : a;
  if (!nearest.on_a || std::abs(dot(triangle_normal(face.convex), nearest.normal)) < 1 - 1e-10) return false;
  const Placement& body = *other.body;
  const Vec3 outward = transposed_times(body.axes, face_is_a ? -nearest.normal : nearest.normal);
  if (!is_nearly_exposed(body.collider->surface, triangle_index(*body.collider, other.index), outward, kComingSlope,
                         body.since_deformed))
    return false;
  manifold_.points.clear();
  manifold_.points.push_back({*nearest.on_a, nearest.normal, nearest.gap});
  manifold_.owner = face_is_a ? NormalOwner::kA : NormalOwner::kB;
  return true;
}

// Whether the pieces meet here only at their borders, as a prop on one floor tile meets the side of the next.
bool PieceCollider::slip_past(const Piece& a, const Piece& b, const Vec3& normal) const {
  const auto sides = flush_sides(a.convex, b.convex, normal, relative_move(a, b), query_.limits.graze_depth);
  return std::ranges::any_of(sides, [&](const Vec3& side) {
    return exposure(a, side) == Exposure::kExposed && exposure(b, -side) == Exposure::kExposed;
  });
}

// The rim that carries the manifold's points, if it is tilted and on a face.
std::optional<Rim> PieceCollider::rolling_rim(const Piece& a, const Piece& b) const {
  const bool a_owns = manifold_.owner == NormalOwner::kA;
  const Convex& carrier = a_owns ? b.convex : a.convex;
  if (carrier.kind != ConvexKind::kCylinder || manifold_.owner == NormalOwner::kNeither || manifold_.points.empty())
    return std::nullopt;
  const double side = a_owns ? 1 : -1;
  const Rim rim(carrier, manifold_.points[0].normal * -side, (b_.velocity.angular - a_.velocity.angular) * side);
  const bool is_pressed =
      lowest_gap(manifold_) <= 2 * query_.limits.dead_band || std::ranges::any_of(previous_, &Contact::is_loaded);
  // What is held up does not sag.
  if (!rim.stays_tilted(query_.dt, query_.margin - (is_pressed ? query_.sag : 0), is_pressed)) return std::nullopt;
  return rim;
}

inline Vec3 PieceCollider::bend_of(const Piece& a, const Piece& b, const Vec3& advance, const Contact& contact,
                                   const Rim* rim) const {
  if (manifold_.owner == NormalOwner::kNeither) return {};
  const Twist &va = a_.velocity, &vb = b_.velocity;
  const bool a_owns = manifold_.owner == NormalOwner::kA;
  const Convex& carrier = a_owns ? b.convex : a.convex;
  const Twist &carrier_velocity = a_owns ? vb : va, &owner_velocity = a_owns ? va : vb;
  const Vec3 centre = a_owns ? offset_ + advance : Vec3{}, &arm = a_owns ? contact.arm_b : contact.arm_a;
  const Vec3 travel = rim != nullptr ? carrier_velocity.at(arm) + rim->travel(centre + arm)
                      : carrier.is_curved()
                          ? contact_travel(carrier, centre + arm, a_owns ? -contact.normal : contact.normal,
                                           carrier_velocity.at(carrier.origin - centre), carrier_velocity.angular,
                                           owner_velocity.angular)
                          : carrier_velocity.at(arm);
  return bend_at(contact, va, vb, travel);
}

// The manifold was found with b moved on by `advance`.
void PieceCollider::emit(const Piece& a, const Piece& b, const Vec3& advance, Encounter encounter) {
  const double turn = (a_.turn_rate + b_.turn_rate) * query_.dt;
  const double margin = query_.margin + swing_ * std::min(1.0, turn);
  const bool is_driven = deforms(a_) || deforms(b_) || a_.surface_velocity != b_.surface_velocity;
  const std::optional<Rim> rim = rolling_rim(a, b);
  const auto is_lowest = [&](const ManifoldPoint& point) {
    return rim && rim->is_lowest(point.on_a + point.normal * (manifold_.owner == NormalOwner::kA ? point.gap : 0));
  };
  // The other samples of a tilted cap never land, as the lowest point runs on through them. Taken as corners, they
  // would seem about to.
  const bool only_lowest = rim && rim->faces_with_cap() && std::ranges::any_of(manifold_.points, is_lowest);
  for (const ManifoldPoint& point : manifold_.points) {
    if (only_lowest && !is_lowest(point)) continue;
    const Vec3 on_b = point.on_a + point.normal * point.gap;
    Contact contact{point.normal, point.on_a, on_b - advance - offset_, point.gap - dot(advance, point.normal)};
    if (encounter == Encounter::kGraze) {
      // The plane that they pass by need not lie between them yet.
      if (contact.gap < -query_.limits.graze_depth) continue;
      contact.gap = std::max(0.0, contact.gap);
    }
    if (is_driven) {
      contact.drive = deformation_at(b_, b.index, b.convex, on_b - b.convex.origin) -
                      deformation_at(a_, a.index, a.convex, point.on_a - a.convex.origin) +
                      reject(b_.surface_velocity - a_.surface_velocity, point.normal);
    }
    const Vec3 u = b_.velocity.at(contact.arm_b) - a_.velocity.at(contact.arm_a) + contact.drive;
    if (contact.gap + std::min(0.0, dot(u, contact.normal) * query_.dt) > margin) continue;
    if (is_triangle(a.convex) && is_triangle(b.convex) && slip_past(a, b, point.normal)) continue;
    contact.owner = manifold_.owner;
    contact.bend = bend_of(a, b, advance, contact, is_lowest(point) ? &*rim : nullptr);
    contact.piece_a = a.index;
    contact.piece_b = b.index;
    found_.push_back(contact);
  }
}

}  // namespace kiln
