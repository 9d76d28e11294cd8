#include "core/deformable/contact/body_contacts.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/deformable/contact/convex_outline.h"
#include "core/deformable/contact/proximity.h"

namespace kiln {
namespace {

// Of the skin, and chosen to be well inside it. A point that starts nearer than this to a triangle lies on it.
constexpr double kLyingOn = 0.02;

// A corner, an edge or a triangle of a body, on its way through the step.
struct BodyFeature {
  int count = 0;
  std::array<Vec3, 3> from, to;
  std::array<Vec3, 3> deformed;  // how far each corner moves within the body, along world axes
  std::uint64_t id = 0;
  const Convex* piece = nullptr;  // that it is the outline of
  bool is_solid = false;          // a triangle of a closed mesh
};

// Without the rotations that its symmetry hides, which would make straight paths cut through it.
Pose start_pose(const Obstacle& body, const Pose& end) {
  const Collider& collider = *body.collider;
  if (collider.symmetry == Symmetry::kAnyTurn) return {body.from.position, end.rotation};
  if (collider.symmetry == Symmetry::kAsymmetric || collider.convexes[0].rounding == 0) return body.from;
  const Vec3& axis = collider.convexes[0].axes.y;
  return {body.from.position,
          rotation_between(rotate(end.rotation, axis), rotate(body.from.rotation, axis)) * end.rotation};
}

// Cloth or a rope that is drawn over a sharp edge would catch there at each of its points, where its facets kink. So
// the edge pushes along the normal of the smooth surface or curve that they stand for. That fades out where it is far
// from the facet's, as when a hem is met edge on.
Vec3 normal_over_edge(const IslandLayout& layout, const PointContact& contact, const Vec3& edge) {
  const Deformable& deformable = layout.deformable_at(contact.nodes[0]);
  if (deformable.kind != DeformableKind::kRope && deformable.kind != DeformableKind::kCloth) return contact.normal;
  Vec3 facing;
  for (std::uint32_t i = 0; i < contact.count; ++i)
    facing += deformable.facings[layout.own(contact.nodes[i])] * contact.weights[i];
  const Vec3 across = reject(contact.normal, normalized_or(facing, {}));
  const Vec3 smooth =
      reject(deformable.kind == DeformableKind::kRope ? across : contact.normal - across, normalized_or(edge, {}));
  const double share = std::clamp(5 * length_squared(smooth) - 1, 0.0, 1.0);
  return normalized_or(smooth * share + contact.normal * (1 - share), contact.normal);
}

class BodySearch {
 public:
  BodySearch(const IslandLayout& layout, const FacetTree& tree, const FacetTree::Part& part, const Paths& paths,
             const NearBody& body, std::span<const NearBody> all, std::vector<PointContact>& contacts)
      : layout_(layout),
        tree_(tree),
        part_(part),
        paths_(paths),
        body_(body),
        all_(all),
        collider_(*body.collider),
        contacts_(contacts),
        to_(body.end_pose(paths.moves)),
        from_(start_pose(body, to_)),
        from_axes_(to_matrix(from_.rotation)),
        to_axes_(to_matrix(to_.rotation)),
        own_move_(body.own_move()) {}

  void run() {
    for (std::uint32_t p = 0; p < collider_.planes.size(); ++p) {
      const Convex& plane = collider_.planes[p];
      const Clearance origin = clearance_of(plane, {});
      const double level = origin.distance;
      const Vec3 first = from_axes_ * origin.normal, last = to_axes_ * origin.normal;
      for (const std::uint32_t node : part_.points) {
        const Deformable& deformable = layout_.deformable_at(node);
        if (std::min(dot(paths_.from[node] - from_.position, first), dot(paths_.to[node] - to_.position, last)) +
                level <
            deformable.radius + deformable.skin)
          collide_piece(node, plane, id_of(0, collider_.bounded_pieces() + p));
      }
    }
    std::vector<std::uint32_t> triangles;
    const auto is_near = [&](const Aabb& box) {
      return !tree_.query(part_, path_of(box), [](const Facet&) { return false; });
    };
    collider_.tree.query(is_near, [&](std::uint32_t piece) {
      if (piece < collider_.convexes.size()) return collide_convex(piece);
      triangles.push_back(piece - collider_.convexes.size());
    });
    collide_mesh(triangles);
  }

 private:
  std::uint64_t id_of(std::uint64_t kind, std::uint64_t first, std::uint64_t second = 0) const {
    return scramble(scramble(std::uint64_t{body_.body} << 8 | kind) ^ (first << 32 | second));
  }

  PathBox path_of(const Aabb& box) const {
    return tree_.box_of(transformed(box, from_axes_, from_.position), transformed(box, to_axes_, to_.position));
  }

  bool is_buried(std::uint32_t node) const {
    const auto& buried = layout_.deformable_at(node).state.buried;
    return !buried.empty() && std::ranges::binary_search(buried, std::pair(layout_.own(node), body_.body));
  }

  // Contact cannot move a pinned point away from the body that holds it, nor if neither that nor this one gives way.
  bool is_tied(std::uint32_t node) const {
    const Deformable& deformable = layout_.deformable_at(node);
    const std::uint32_t point = layout_.own(node);
    if (!deformable.is_pinned(point)) return false;
    const Pin& pin = deformable.description.pins[deformable.pin_of[point]];
    const auto found = std::ranges::lower_bound(all_, pin.body, {}, &NearBody::body);
    const bool gives_way = found != all_.end() && found->body == pin.body && found->node != kNone;
    return pin.is_held_to(body_.body) || (body_.node == kNone && !gives_way);
  }

  // `deformed` is how far the surface moves within the body.
  void add(PointContact contact, double depth, std::uint64_t id, const Vec3& deformed = {}) {
    const Deformable& deformable = layout_.deformable_at(contact.nodes[0]);
    if (!groups_meet(deformable.description, deformable.scene.bodies[body_.body])) return;
    Vec3 point;
    double tied = 0;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      if (is_buried(contact.nodes[i])) return;
      point += paths_.to[contact.nodes[i]] * contact.weights[i];
      tied += is_tied(contact.nodes[i]) ? contact.weights[i] : 0;
    }
    if (tied > 0.5) return;
    contact.body = body_.body;
    contact.body_node = body_.node;
    contact.arm = point - to_.position;
    contact.carried = own_move_.at(contact.arm) + deformed + reject(body_.surface_velocity, contact.normal) * paths_.dt;
    contact.complete(layout_, paths_.moves, depth, id);
    contacts_.push_back(contact);
  }

  void collide_piece(std::uint32_t node, const Convex& piece, std::uint64_t id) {
    const Deformable& deformable = layout_.deformable_at(node);
    const Vec3 from = transposed_times(from_axes_, paths_.from[node] - from_.position);
    const Vec3 to = transposed_times(to_axes_, paths_.to[node] - to_.position);
    const double start = clearance_of(piece, from).distance, reach = deformable.radius + kSkinMargin * deformable.skin;
    if (start > reach && square(start - reach) > length_squared(to - from)) return;
    Clearance end = clearance_of(piece, to);

    // A point that would go deep leaves by the way that it came in, which may not be the nearest.
    const double thinnest = piece.kind == ConvexKind::kHull ? collider_.thickness / 2
                            : piece.rounding > 0            ? piece.rounding
                                                            : origin_depth(piece);
    const double deep = std::min(deformable.skin, thinnest / 4);
    const bool stays_shallow = length_squared(to - from) < square(std::max(start, 0.0) + deep / 2);
    const double share = piece.kind == ConvexKind::kPlane || stays_shallow
                             ? kInfinity
                             : time_of_impact(piece, from, to, std::min(start, 0.0) - deep, deep / 2);
    if (share <= 1) {
      const Vec3 entry = from + (to - from) * share;
      end = clearance_of(piece, entry);
      end.distance += dot(to - entry, end.normal);
    }
    if (end.distance > reach) return;
    PointContact contact{
        .normal = to_axes_ * end.normal, .start_depth = deformable.radius - start, .skin = deformable.skin};
    if (piece.kind != ConvexKind::kPlane) contact.skin = std::min(deformable.skin, deformable.radius + deep);
    contact.add_node(node, 1);
    contact.pair = scramble(id ^ node);
    contact.is_solid = true;
    contact.crosses = share <= 1;
    add(contact, deformable.radius - end.distance, id);
  }

  void collide_convex(std::uint32_t index) {
    const Convex& piece = collider_.convexes[index];
    bool can_poke = false;
    tree_.query(part_, path_of(bounds_of(piece)), [&](const Facet& facet) {
      for (int corner = 0; corner < 3; ++corner) {
        if ((facet.own_points >> corner & 1) != 0) collide_piece(facet.nodes[corner], piece, id_of(0, index));
      }
      can_poke = can_poke || pokes(piece, layout_.deformable_at(facet.nodes[0]));
      return true;
    });
    if (!can_poke) return;
    const Outline outline = outline_of(piece);
    const auto collide = [&](std::initializer_list<std::uint32_t> corners, std::uint64_t id) {
      BodyFeature feature{.id = id, .piece = &piece};
      for (const std::uint32_t corner : corners) add_corner(feature, outline.corners[corner], {});
      collide_feature(feature);
    };
    for (std::uint32_t c = 0; c < outline.corners.size(); ++c) collide({c}, id_of(1, index, c));
    for (std::uint32_t e = 0; e < outline.edges.size(); ++e)
      collide({outline.edges[e].first, outline.edges[e].second}, id_of(2, index, e));
  }

  // A surface of radius R rises by at most e^2 / 6R between the corners of a triangle with edges of length e.
  static bool pokes(const Convex& piece, const Deformable& deformable) {
    return square(deformable.longest_edge) > 3 * deformable.skin * piece.rounding;
  }

  void collide_mesh(std::span<const std::uint32_t> triangles) {
    const ColliderSurface& surface = collider_.surface;
    const auto collide = [&](std::initializer_list<std::uint32_t> corners, std::uint64_t id, bool is_solid = false) {
      BodyFeature feature{.id = id, .is_solid = is_solid};
      for (const std::uint32_t corner : corners) {
        const Vec3 velocity = surface.vertex_velocities.empty() ? Vec3{} : surface.vertex_velocities[corner];
        add_corner(feature, surface.vertices[corner] + velocity * body_.since, velocity * paths_.dt);
      }
      collide_feature(feature);
    };
    std::vector<std::pair<std::uint32_t, std::uint32_t>> parts;  // edges, and corners as edges of no length
    for (const std::uint32_t t : triangles) {
      const Triangle& at = surface.triangles[t];
      collide({at[0], at[1], at[2]}, id_of(3, t), surface.solid[t]);
      for (int k = 0; k < 3; ++k) {
        parts.emplace_back(std::minmax(at[k], at[(k + 1) % 3]));
        parts.emplace_back(at[k], at[k]);
      }
    }
    std::ranges::sort(parts);
    parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
    for (const auto& [a, b] : parts) a == b ? collide({a}, id_of(4, a, b)) : collide({a, b}, id_of(4, a, b));
  }

  void add_corner(BodyFeature& feature, const Vec3& point, const Vec3& deformed) const {
    feature.from[feature.count] = from_.position + from_axes_ * point;
    feature.to[feature.count] = to_.position + to_axes_ * (point + deformed);
    feature.deformed[feature.count++] = to_axes_ * deformed;
  }

  void collide_feature(const BodyFeature& feature) {
    Aabb from, to;
    for (int i = 0; i < feature.count; ++i) {
      from = merged(from, feature.from[i]);
      to = merged(to, feature.to[i]);
    }
    const double rounding = feature.piece != nullptr ? feature.piece->rounding : 0;
    const PathBox box = tree_.box_of(grown(from, rounding), grown(to, rounding));
    tree_.query(part_, box, [&](const Facet& facet) {
      const Triangle& at = facet.nodes;
      if (feature.piece != nullptr && !pokes(*feature.piece, layout_.deformable_at(at[0]))) return true;
      if (feature.count == 1)
        facet.is_triangle ? collide_pair(feature, {at[0], at[1], at[2]}) : collide_pair(feature, {at[0], at[1]});
      for (int k = 0; k < 3; ++k) {
        if (feature.count == 2 && (facet.own_edges >> k & 1) != 0) collide_pair(feature, {at[k], at[(k + 1) % 3]});
        if (feature.count == 3 && (facet.own_points >> k & 1) != 0 && may_meet(tree_.in_step(tree_.box_of(at[k])), box))
          collide_pair(feature, {at[k]});
      }
      return true;
    });
  }

  // A point that starts on a triangle belongs outside a solid, and else on the side where the rest of its deformable
  // is.
  std::optional<FeatureProximity> lying_on(const BodyFeature& triangle, const Corners& from, const Corners& to,
                                           const Deformable& deformable) const {
    if (nearest_of(from, Features::kPointAndTriangle).distance > kLyingOn * deformable.skin) return std::nullopt;
    const Nearest end = nearest_of(to, Features::kPointAndTriangle);
    Vec3 normal = normalized_or(cross(to[2] - to[1], to[3] - to[1]), {});
    if (normal == Vec3{} || length(reject(end.offset, normal)) > deformable.skin) return std::nullopt;
    const Vec3 inward =
        deformable.bounds.centre() - from[0] - deformable.scene.gravity * (deformable.skin / deformable.gravity);
    if (!triangle.is_solid && dot(inward, normal) < 0) normal = -normal;
    return FeatureProximity{end.weights, normal, deformable.skin - dot(end.offset, normal), deformable.skin};
  }

  void collide_pair(const BodyFeature& feature, std::initializer_list<std::uint32_t> listed) {
    const std::span<const std::uint32_t> nodes(listed.begin(), listed.size());
    const Deformable& deformable = layout_.deformable_at(nodes[0]);
    // A lone point comes first. A corner that meets a rope counts as an edge of no length.
    const int count = static_cast<int>(nodes.size()), own = count == 3 ? 1 : 0, other = count == 3 ? 0 : count;
    Corners from, to, deformed{};
    for (int i = 0; i < count; ++i) {
      from[own + i] = paths_.from[nodes[i]];
      to[own + i] = paths_.to[nodes[i]];
    }
    for (int i = 0; i < 4 - count; ++i) {
      const int k = std::min(i, feature.count - 1);
      from[other + i] = feature.from[k];
      to[other + i] = feature.to[k];
      deformed[other + i] = feature.deformed[k];
    }
    // Points keep the whole skin. The rest keep less, so that they bear nothing where points rest on a face.
    const double skin = deformable.skin * (count == 1 ? 1 : deformable.kind == DeformableKind::kRope ? 0.9 : 0.6);
    const double rounding = feature.piece != nullptr ? feature.piece->rounding : 0;
    const Features features = count == 2 ? Features::kTwoEdges : Features::kPointAndTriangle;
    std::optional<FeatureProximity> proximity =
        proximity_of(from, to, features, nearest_of(to, features), rounding, skin, kLyingOn * deformable.skin);
    if (!proximity && count == 1) proximity = lying_on(feature, from, to, deformable);
    if (!proximity) return;

    const double sign = count == 3 ? -1 : 1;
    PointContact contact{.normal = proximity->normal * sign, .start_depth = proximity->start_depth, .skin = skin};
    Vec3 start;
    contact.pair = feature.id;
    for (int i = 0; i < count; ++i) {
      contact.add_node(nodes[i], proximity->weights[own + i] * sign);
      contact.pair = scramble(contact.pair ^ nodes[i]);
      start += from[own + i] * (proximity->weights[own + i] * sign);
    }
    // What is inside a piece is on its way out, and must not be held in by its edges.
    if (feature.piece != nullptr && rounding == 0 &&
        dot(clearance_of(*feature.piece, to_local(from_, start)).normal, transposed_times(to_axes_, contact.normal)) <=
            0 &&
        clearance_of(*feature.piece, to_local(from_, start)).distance < 0)
      return;
    contact.padding = std::max(0.0, skin - deformable.radius);
    contact.is_solid = rounding > 0;
    contact.crosses = proximity->crosses;
    if (feature.count == 2 && rounding == 0 && !contact.crosses)
      contact.normal = normal_over_edge(layout_, contact, feature.to[1] - feature.to[0]);
    add(contact, proximity->depth, feature.id, weighted(deformed, proximity->weights) * -sign);
  }

  const IslandLayout& layout_;
  const FacetTree& tree_;
  const FacetTree::Part& part_;
  const Paths& paths_;
  const NearBody& body_;
  std::span<const NearBody> all_;
  const Collider& collider_;
  std::vector<PointContact>& contacts_;
  Pose to_, from_;
  Mat3 from_axes_, to_axes_;
  Twist own_move_;
};

}  // namespace

void add_body_contacts(const IslandLayout& layout, const FacetTree& tree, const Paths& paths,
                       std::span<const NearBody> bodies, FoundContacts& contacts) {
  const std::span<std::vector<PointContact>> found = contacts.add_lists(tree.parts().size());
  parallel_tasks(found.size(), [&](std::size_t part) {
    for (const NearBody& body : bodies)
      BodySearch(layout, tree, tree.parts()[part], paths, body, bodies, found[part]).run();
  });
}

}  // namespace kiln
