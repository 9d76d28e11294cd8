#include "core/collision/sides.h"

#include <utility>

#include "core/collision/burial.h"
#include "core/collision/probes.h"
#include "core/collision/solid_spans.h"

namespace kiln {
namespace {

// Where a path meets a triangle.
struct Passage {
  std::uint32_t triangle = kNone;
  Vec3 point;    // in the triangle's plane
  Vec3 outward;  // unit, to the side that the path came from
  double share = kInfinity;

  double height_of(const Vec3& other) const { return dot(other - point, outward); }
};

// The first triangle that the path passes, or ends within `skin` of. A path that starts in its plane comes from the
// front.
Passage first_passage(const Collider& mesh, const Vec3& from, const Vec3& to, double skin) {
  const Aabb bounds = grown({min(from, to), max(from, to)}, skin);
  Passage first;
  for_triangles(
      mesh, [&](const Aabb& box) { return overlaps(box, bounds); },
      [&](std::uint32_t triangle) {
        const std::array<Vec3, 3> corners = corners_of(mesh.surface, triangle);
        const Vec3 normal = normalized_or(cross(corners[1] - corners[0], corners[2] - corners[0]), {});
        const bool from_behind = dot(from - corners[0], normal) < -skin;
        if (normal == Vec3{} || (from_behind && mesh.surface.solid[triangle])) return;
        const Vec3 outward = from_behind ? -normal : normal;
        const double start = dot(from - corners[0], outward);
        const double end = dot(to - corners[0], outward);
        if (end >= skin) return;
        const double share = start > end ? std::clamp(start / (start - end), 0.0, 1.0) : 0;
        const Vec3 point = from + (to - from) * share - outward * (start + (end - start) * share);
        for (int i = 0; i < 3; ++i) {
          const Vec3 edge = corners[(i + 1) % 3] - corners[i];
          if (dot(cross(edge, point - corners[i]), normal) < -1e-3 * skin * length(edge)) return;
        }
        if (share < first.share) first = {triangle, point, outward, share};
      });
  return first;
}

using Passages = InlineVector<Passage, 3>;  // as many as meet in a corner

// Moves the anchor to the target, or as near as it can slide.
Passages follow(const Collider& mesh, Vec3 target, double skin, Vec3& anchor) {
  Passages passages;
  while (!passages.full()) {
    const Passage passage = first_passage(mesh, anchor, target, skin);
    if (passage.triangle == kNone) {
      anchor = target;
      break;
    }
    passages.push_back(passage);
    anchor = passage.point + passage.outward * (2 * skin);
    target += passage.outward * (2 * skin - passage.height_of(target));
  }
  return passages;
}

Convex placed(Convex piece, const Pose& pose) {
  piece.origin = to_parent(pose, piece.origin);
  piece.axes = to_matrix(pose.rotation) * piece.axes;
  return piece;
}

class SideKeeper {
 public:
  SideKeeper(const HostPair& pair, const ContactQuery& query, SideMemory& memory, std::vector<Contact>& contacts)
      : pair_(pair),
        mesh_(*pair.host().collider),
        visitor_(*pair.visitor().collider),
        limits_(query.limits),
        memory_(memory),
        contacts_(contacts) {}

  double depth() const { return depth_; }

  // The vertices of a soup may start a little way through what they rest on, so their anchors start a little toward
  // `own_side`, which is in the mesh's frame. If that is zero, it is toward the soup's middle.
  void drop_anchors(const Vec3& own_side) {
    memory_.anchors.pose = pair_.pose();
    memory_.anchors.points.clear();
    const Vec3 middle = to_parent(pair_.pose(), visitor_.tree.nodes()[0].box.centre());
    for (const Probe& probe : visitor_.probes) {
      Vec3& anchor = memory_.anchors.points.emplace_back(to_parent(pair_.pose(), probe.point));
      if (probe.vertex == kNone || has_inside(visitor_, probe.piece)) continue;
      const Vec3 inward{std::copysign(1, middle.x - anchor.x), std::copysign(1, middle.y - anchor.y),
                        std::copysign(1, middle.z - anchor.z)};
      anchor += (own_side != Vec3{} ? own_side : inward) * (2 * limits_.graze_depth);
    }
  }

  // Returns false if a probe is so far through that the bodies must have been placed so, as by a jump in their keys.
  bool follow_probes() {
    const auto distance_from = [&](const SideMemory::Anchors& anchors) {
      return length(pair_.pose().position - anchors.pose.position);
    };
    if (memory_.before_jump.points.size() == visitor_.probes.size() &&
        distance_from(memory_.before_jump) < distance_from(memory_.anchors))
      memory_.anchors = std::exchange(memory_.before_jump, {});
    SideMemory::Anchors moved{memory_.anchors.points, pair_.pose()};
    const std::vector<Pose> legs = legs_between(memory_.anchors.pose, pair_.pose());
    std::vector<std::pair<const Probe*, Passage>> passed;
    for (std::size_t i = 0; i < visitor_.probes.size(); ++i) {
      const Probe& probe = visitor_.probes[i];
      Passages passages;
      for (const Pose& leg : legs)
        passages = follow(mesh_, to_parent(leg, probe.point), limits_.dead_band, moved.points[i]);
      if (length(moved.points[i] - to_parent(pair_.pose(), probe.point)) > 2 * visitor_.radius) {
        memory_.before_jump = memory_.anchors;
        return false;
      }
      for (const Passage& passage : passages) passed.emplace_back(&probe, passage);
    }
    memory_.anchors = std::move(moved);
    std::vector<Contact> added;
    for (const auto& [probe, passage] : passed) add_contacts(*probe, passage, added);
    for (const auto& [probe, passage] : passed) correct_far_side(passage);
    contacts_.insert(contacts_.end(), added.begin(), added.end());
    return true;
  }

  // A sharp corner that is deep in a ridge parts from each triangle toward another, which hides it. It belongs on the
  // side where the middle of its piece is.
  void find_sunken_corners() {
    for (const Probe& probe : visitor_.probes) {
      if (probe.vertex != kNone) continue;
      const Convex piece = placed(visitor_.convexes[probe.piece], pair_.pose());
      for (const Vec3& direction : cube_directions()) {
        const Vec3 along = normalized(piece.axes * direction);
        const Vec3 corner = core_support(piece, along) + along * piece.rounding;
        const Passage passage = first_passage(mesh_, to_parent(pair_.pose(), probe.point), corner, limits_.dead_band);
        if (passage.triangle != kNone && passage.height_of(corner) < -limits_.graze_depth)
          add_contact(corner, passage, probe.piece, contacts_);
      }
    }
  }

 private:
  // A probe follows an arc, whose chord could cut through a post that a ring turns on.
  std::vector<Pose> legs_between(const Pose& from, const Pose& to) const {
    constexpr double kLegTurn = 0.1;  // radians; the chord is then within 0.13% of the radius
    if (visitor_.probes.size() == 1) return {to};
    const Vec3 turn = to_rotation_vector(to.rotation * conjugate(from.rotation));
    const int count = 1 + static_cast<int>(length(turn) / kLegTurn);
    std::vector<Pose> legs(count, to);
    for (int leg = 1; leg < count; ++leg) {
      const double share = 1.0 * leg / count;
      legs[leg - 1] = {from.position + (to.position - from.position) * share,
                       from_rotation_vector(turn * share) * from.rotation};
    }
    return legs;
  }

  void add_contact(const Vec3& point, const Passage& passage, std::uint32_t piece, std::vector<Contact>& added) {
    const double gap = passage.height_of(point);
    added.push_back(pair_.contact_at(point, passage.outward, gap, mesh_.convexes.size() + passage.triangle, piece));
    depth_ = std::max({depth_, 0.0, -gap});
  }

  void add_contacts(const Probe& probe, const Passage& passage, std::vector<Contact>& added) {
    if (probe.vertex != kNone)
      return add_contact(to_parent(pair_.pose(), visitor_.surface.vertices[probe.vertex]), passage, probe.piece, added);
    const Convex piece = placed(visitor_.convexes[probe.piece], pair_.pose());
    Feature lowest;
    find_feature(piece, -passage.outward, lowest);
    for (const Vec3& point : lowest.points)
      add_contact(point - passage.outward * piece.rounding, passage, probe.piece, added);
  }

  // The pieces may have found contacts with the far side of the sheet that was passed. A triangle of a soup touches
  // with the same points from either side, so those are turned round. Others are replaced by the probes'.
  void correct_far_side(const Passage& passage) {
    constexpr double kSameSheet = 0.5;  // the sine of the most that the sheet may bend, and the cosine of its normals
    const auto is_on_far_side = [&](const Contact& contact) {
      const std::uint32_t triangle = pair_.triangle_of(contact);
      if (triangle == kNone || mesh_.surface.solid[triangle]) return false;
      const Vec3 point = pair_.point_on_host(contact);
      return dot(pair_.outward(contact), passage.outward) < -kSameSheet && contact.gap < depth_ + limits_.graze_depth &&
             std::abs(passage.height_of(point)) < kSameSheet * length(point - passage.point) + limits_.graze_depth;
    };
    for (Contact& contact : contacts_) {
      const std::uint32_t piece = pair_.visitor_piece(contact);
      const bool is_soup = piece >= visitor_.convexes.size() && piece < visitor_.bounded_pieces() &&
                           !visitor_.surface.solid[piece - visitor_.convexes.size()];
      if (!is_soup || !is_on_far_side(contact)) continue;
      const Vec3 outward = pair_.outward(contact);
      contact = pair_.contact_at(pair_.point_on_host(contact) + outward * contact.gap, -outward, -contact.gap,
                                 pair_.host_piece(contact), piece);
    }
    std::erase_if(contacts_, is_on_far_side);
  }

  const HostPair& pair_;
  const Collider &mesh_, &visitor_;
  const SweepLimits& limits_;
  SideMemory& memory_;
  std::vector<Contact>& contacts_;
  double depth_ = -1;
};

// A flat sheet that starts in the plane of a mesh has no middle to either side. What falls is taken to lie on top.
Vec3 side_of_flat_visitor(const HostPair& pair, const ContactQuery& query) {
  const Placement& host = pair.host();
  const Placement& visitor = pair.visitor();
  if (visitor.collider->thickness > visitor.collider->size / 2) return {};
  const bool is_lower = dot(visitor.position - host.position, query.up) < -2 * query.limits.graze_depth;
  return transposed_times(host.axes, !visitor.falls || (host.falls && is_lower) ? -query.up : query.up);
}

// The body with the higher rank is the host.
double rank_to_bury(const Collider& collider) {
  return collider.surface.ground_up != Vec3{} ? kInfinity : collider.radius;
}

double rank_to_be_passed(const Collider& collider) {
  return collider.surface.triangles.empty() ? -1 : rank_to_bury(collider);
}

}  // namespace

double keep_sides(const Placement& a, const Placement& b, const ContactQuery& query, double least_gap, PieceList& list,
                  std::vector<Contact>& contacts) {
  SideMemory& memory = list.sides;
  const double graze_depth = query.limits.graze_depth;
  const auto is_deep = [&](const Contact& contact) { return contact.gap < -graze_depth / 2; };
  const bool lacks_contact = least_gap < -2 * graze_depth && std::ranges::none_of(contacts, is_deep);
  const bool is_due = list.travel >= memory.due;
  if (!is_due && !lacks_contact && memory.way_out == Vec3{}) return -1;

  const HostPair pair(a, b, rank_to_be_passed(*a.collider) >= rank_to_be_passed(*b.collider));
  const HostPair grave(a, b, rank_to_bury(*a.collider) >= rank_to_bury(*b.collider));
  const Collider& visitor = *pair.visitor().collider;
  SideKeeper keeper(pair, query, memory, contacts);
  const bool is_new = memory.anchors.points.size() != visitor.probes.size();
  // An anchor would be left behind by a surface that moves by itself.
  const bool is_rigid = !deforms(a) && !deforms(b);
  if (is_new) keeper.drop_anchors(side_of_flat_visitor(pair, query));
  bool buried = memory.way_out != Vec3{};
  // What falls off the edge of a height field may pass under it, so only a body that starts there is buried.
  const bool is_deep_in_convex = grave.host().collider->surface.triangles.empty() && least_gap < -query.limits.size / 4;
  if (!buried && (is_new || !is_rigid || is_deep_in_convex)) buried = is_buried(grave, is_new);
  if (!buried && is_rigid && !keeper.follow_probes()) {
    keeper.drop_anchors(side_of_flat_visitor(pair, query));
    buried = is_buried(grave, true);
  }

  if (buried) {
    if (is_due || memory.way_out == Vec3{}) {
      memory.way_out = shortest_way_out(grave, memory.way_out);
      memory.due = list.travel + query.limits.size / 4;
    }
    if (lead_out(grave, memory.way_out, graze_depth, contacts)) return kInfinity;
    keeper.drop_anchors(&grave.host() == &pair.host() ? memory.way_out : Vec3{});
    memory.way_out = {};
  }
  if (lacks_contact && keeper.depth() < 0 && is_rigid) keeper.find_sunken_corners();
  const bool is_clear = is_rigid && keeper.depth() < 0;
  memory.due = is_clear ? list.travel + visitor.probe_clearance / 2 + std::max(0.0, least_gap) : -kInfinity;
  return keeper.depth();
}

}  // namespace kiln
