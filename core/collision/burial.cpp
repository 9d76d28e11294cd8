#include "core/collision/burial.h"

#include "core/collision/probes.h"
#include "core/collision/solid_spans.h"

namespace kiln {
namespace {

// A point of the visitor, and how far it has to go.
struct Escape {
  Vec3 point;
  std::vector<SolidSpan> spans;
  SolidSpan last;  // of those that it has to pass
};

// Returns the shortest move along `way` that leaves all the points outside.
double find_escapes(const HostPair& pair, const Vec3& way, std::vector<Escape>& escapes) {
  constexpr double kInset = 0.02;  // toward the middle, so that a ray does not run within a wall that the body touches
  const Collider& visitor = *pair.visitor().collider;
  const Pose& pose = pair.pose();
  std::vector<Vec3> points{farthest_point(visitor, unrotate(pose.rotation, -way))};
  for (const Vec3& direction : cube_directions()) points.push_back(farthest_point(visitor, normalized(direction)));
  for (const Probe& probe : visitor.probes) points.push_back(probe.point);
  escapes.clear();
  for (auto own = points.begin(); own != points.end(); ++own) {
    if (std::find(points.begin(), own, *own) != own) continue;
    const Vec3 arm = rotate(pose.rotation, *own);
    Escape& escape = escapes.emplace_back(Escape{pose.position + arm});
    escape.spans = solid_spans(*pair.host().collider, {escape.point - reject(arm, way) * kInset, way});
    // A thin wall between a trailing point and the middle is in the body too.
    for (SolidSpan& span : escape.spans) span.from -= std::max(0.0, -dot(arm, way));
  }
  double move = 0;
  for (bool is_blocked = true; is_blocked;) {
    is_blocked = false;
    for (Escape& escape : escapes) {
      for (const SolidSpan& span : escape.spans) {
        if (span.from > move || span.to <= escape.last.to) continue;
        escape.last = span;
        move = std::max(move, span.to);
        is_blocked = true;
      }
    }
  }
  return move;
}

}  // namespace

bool is_buried(const HostPair& pair, bool under_ground) {
  const Collider& host = *pair.host().collider;
  const Collider& visitor = *pair.visitor().collider;
  const bool is_ground = host.surface.ground_up != Vec3{};
  if (is_ground && !under_ground) return false;
  std::size_t vertices = 0;
  std::size_t inside = 0;
  for (const Probe& probe : visitor.probes) {
    const Vec3 point = to_parent(pair.pose(), probe.point);
    vertices += probe.vertex != kNone ? 1 : 0;
    if (!is_ground && !contains(host.tree.nodes()[0].box, point)) continue;
    const std::vector<SolidSpan> spans =
        solid_spans(host, {point, is_ground ? host.surface.ground_up : normalized(kAskew)});
    if (spans.empty() || spans[0].from > 0) continue;
    if (probe.vertex == kNone) return true;
    ++inside;
  }
  return inside > 0 && 4 * inside >= vertices;
}

Vec3 shortest_way_out(const HostPair& pair, const Vec3& former) {
  constexpr double kClearlyShorter = 0.99;  // so that rounding does not choose between equal ways
  const Collider& host = *pair.host().collider;
  if (host.surface.ground_up != Vec3{}) return host.surface.ground_up;

  // The candidates are the axes, and the normals of the faces that are seen from within.
  std::vector<Vec3> ways;
  const auto offer = [&](const Vec3& way) {
    if (way != Vec3{} && std::ranges::none_of(ways, [&](const Vec3& known) { return dot(known, way) > 1 - 1e-6; }))
      ways.push_back(way);
  };
  offer(former);
  for (const Vec3& direction : cube_directions()) {
    const Vec3 from = to_parent(pair.pose(), farthest_point(*pair.visitor().collider, -normalized(direction)));
    for (const Vec3& origin : {pair.pose().position, from}) {
      const std::vector<SolidSpan> spans = solid_spans(host, {origin, normalized(direction)});
      if (!spans.empty()) offer(spans[0].normal);
    }
  }
  for (const Vec3& axis : cube_directions().first(6)) offer(axis);

  Vec3 best = ways[0];
  double shortest = kInfinity;
  std::vector<Escape> escapes;
  for (const Vec3& way : ways) {
    const double move = find_escapes(pair, way, escapes);
    if (!(move < kClearlyShorter * shortest)) continue;
    best = way;
    shortest = move;
  }
  return best;
}

bool lead_out(const HostPair& pair, const Vec3& way, double out_depth, std::vector<Contact>& contacts) {
  std::vector<Escape> escapes;
  if (find_escapes(pair, way, escapes) <= out_depth) return false;
  std::erase_if(contacts,
                [&](const Contact& contact) { return has_inside(*pair.host().collider, pair.host_piece(contact)); });
  for (const Escape& escape : escapes) {
    if (escape.last.piece != kNone)
      contacts.push_back(pair.contact_at(escape.point, way, -escape.last.to, escape.last.piece, 0));
  }
  return true;
}

}  // namespace kiln
