#include "core/collision/narrow_phase.h"

#include "core/base/prefetch.h"
#include "core/collision/piece_pairs.h"
#include "core/collision/sides.h"

namespace kiln {
namespace {

// A large mesh's triangles are seldom in the cache. Asking for all at once overlaps the waits.
void fetch_triangles(const Placement& a, const Placement& b, const PieceList& list, double horizon) {
  constexpr std::size_t kLargeMesh = 10'000;  // triangles
  const bool is_a = a.collider->surface.triangles.size() > b.collider->surface.triangles.size();
  const Collider& mesh = *(is_a ? a : b).collider;
  if (mesh.surface.triangles.size() < kLargeMesh || !mesh.convexes.empty()) return;
  for (const PieceList::Entry& entry : list.entries) {
    if (entry.apart_until > horizon) continue;
    const std::uint32_t triangle = is_a ? entry.piece_a : entry.piece_b;
    prefetch(mesh.surface.features[triangle]);
    for (const std::uint32_t corner : mesh.surface.triangles[triangle])
      prefetch(mesh.surface.vertices[corner], mesh.surface.neighbours.starts[corner]);
  }
}

Proximity collide_listed(const Placement& a, const Placement& b, const ContactQuery& query, PieceCollider& pieces,
                         PieceList& list) {
  const double motion =
      length(a.velocity.linear - b.velocity.linear) * query.dt + swing_of(a, query.dt) + swing_of(b, query.dt);
  const bool rigid = !deforms(a) && !deforms(b);
  add_travel(a, b, list);
  const double horizon = rigid ? list.travel + query.margin + motion : kInfinity;
  bool near = !(list.others_apart_until > horizon) && list_pieces(a, b, query, motion, list);
  fetch_triangles(a, b, list, horizon);
  double first_touch = list.others_apart_until;
  for (PieceList::Entry& entry : list.entries) {
    if (!(entry.apart_until > horizon)) {
      const Proximity proximity = pieces.collide_listed(entry.piece_a, entry.piece_b, near, entry.last);
      entry.apart_until = rigid ? list.travel + proximity.least_gap : -kInfinity;
      near = near || proximity.near;
    }
    first_touch = std::min(first_touch, entry.apart_until);
  }
  return {near, first_touch - list.travel};
}

// Calls visit(plane, piece) for the pieces of `body` that are near the planes of `ground`.
template <class Visit>
void for_pieces_near_planes(const Placement& ground, const Placement& body, const ContactQuery& query,
                            const Visit& visit) {
  const std::vector<Convex>& planes = ground.collider->planes;
  for (std::uint32_t p = 0; p < planes.size(); ++p) {
    const Vec3 normal = ground.axes * planes[p].axes.y, up = transposed_times(body.axes, normal);
    const Vec3 offset = body.position - ground.position;
    const double fall = -dot(body.velocity.linear - ground.velocity.at(offset), normal) * query.dt;
    const double reach = query.margin + swing_of(body, query.dt) + std::max(0.0, fall) +
                         length(ground.velocity.angular) * query.dt * body.collider->radius;
    const double height = dot(offset - ground.axes * planes[p].origin, normal);
    body.collider->tree.query(
        [&](const Aabb& box) { return height + dot(box.centre(), up) - dot(box.size(), abs(up)) / 2 < reach; },
        [&](std::uint32_t piece) { visit(ground.collider->bounded_pieces() + p, piece); });
  }
}

}  // namespace

ContactsFound find_contacts(const Placement& a, const Placement& b, const ContactQuery& query,
                            const std::vector<Contact>& previous, PairMemory& memory, std::vector<Contact>& contacts) {
  contacts.clear();
  PieceCollider pieces(a, b, query, previous, contacts);
  Proximity proximity;
  double depth_through = -1;
  const bool simple = a.collider->is_one_piece() && b.collider->is_one_piece();
  if (simple) {
    proximity = pieces.collide(0, 0, memory.last);
  } else {
    const auto collide = [&](std::uint32_t piece_a, std::uint32_t piece_b) {
      proximity.near = pieces.collide(piece_a, piece_b, memory.last).near || proximity.near;
    };
    if (a.collider->bounded_pieces() > 0 && b.collider->bounded_pieces() > 0) {
      proximity = collide_listed(a, b, query, pieces, memory.list.ensure());
      if (a.collider->has_triangles || b.collider->has_triangles)
        depth_through = keep_sides(a, b, query, proximity.least_gap, *memory.list, contacts);
      if (depth_through >= 0) proximity = {true, 0};
      if (a.collider->has_planes || b.collider->has_planes) proximity.least_gap = 0;
    }
    for_pieces_near_planes(a, b, query, collide);
    for_pieces_near_planes(b, a, query, [&](std::uint32_t plane, std::uint32_t piece) { collide(piece, plane); });
  }
  if (contacts.size() > (simple ? 8 : 1)) reduce_contacts(contacts, query.limits.graze_depth);
  if (!contacts.empty()) warm_start(previous, contacts);
  return {proximity, pieces.has_swept() || depth_through > query.limits.graze_depth};
}

}  // namespace kiln
