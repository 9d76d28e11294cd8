// What triangles and hulls share, and two triangles. feature_contacts_hull.cpp has the rest.
#include "core/collision/feature_contacts.h"

#include "core/collision/internal_edges.h"

namespace kiln {
namespace {

// A little over the 0.1 radians that a body may turn in a fine substep.
constexpr double kComingSlope = 0.12;

// In graze depths: a little over what depenetration leaves.
constexpr double kFeatureDepth = 2.5;

const ConvexHull& unit_cube() {
  static const ConvexHull cube = build_convex_hull(std::vector<Vec3>{
      {-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1}});
  return cube;
}

std::vector<FeatureContacts::Point>& point_room() {
  thread_local std::vector<FeatureContacts::Point> room;
  return room;
}

// The stretch of a line in which a triangle with these heights meets a plane through that line.
std::pair<double, double> stretch_in_plane(const std::array<Vec3, 3>& points, const Vec3& heights, const Vec3& line,
                                           double rounding) {
  std::pair<double, double> stretch{kInfinity, -kInfinity};
  const auto take = [&](const Vec3& point) {
    stretch = {std::min(stretch.first, dot(point, line)), std::max(stretch.second, dot(point, line))};
  };
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    if (std::abs(heights[k]) <= rounding) take(points[k]);
    if (heights[k] * heights[next] < 0)
      take(points[k] + (points[next] - points[k]) * (heights[k] / (heights[k] - heights[next])));
  }
  return stretch;
}

}  // namespace

FeatureContacts::FeatureContacts(const Placement& host, const Placement& visitor, const ContactQuery& query)
    : host_(*host.collider),
      visitor_(*visitor.collider),
      turn_(transposed(host.axes) * visitor.axes),
      offset_(transposed_times(host.axes, visitor.position - host.position)),
      points_(point_room()) {
  const Vec3 linear = visitor.velocity.linear - host.velocity.at(visitor.position - host.position);
  move_ = Twist{transposed_times(host.axes, linear),
                transposed_times(host.axes, visitor.velocity.angular - host.velocity.angular)} *
          query.dt;
  const double swing = swing_of(host, query.dt) + swing_of(visitor, query.dt);
  const double turn = (host.turn_rate + visitor.turn_rate) * query.dt;
  reach_ = query.margin + swing + length(visitor.velocity.linear - host.velocity.linear) * query.dt;
  reach_ = std::max(reach_, kFeatureDepth * query.limits.graze_depth);
  // The far side of a thin solid is not to be taken for the near one.
  const auto thickness = [](const Collider& body) {
    return body.convexes.empty() && !body.surface.solid[0] ? kInfinity : body.thickness;
  };
  limits_ = {
      .margin = query.margin + swing * std::min(1.0, turn),
      .depth = std::min({kFeatureDepth * query.limits.graze_depth, thickness(host_) / 2, thickness(visitor_) / 2}),
      .rounding = query.limits.dead_band,
      .border = kFeatureDepth * query.limits.graze_depth,
      .slope = kComingSlope + turn};
}

bool FeatureContacts::suits(std::uint32_t host_piece, std::uint32_t visitor_piece) const {
  if (host_piece < host_.convexes.size()) return false;
  if (visitor_piece >= visitor_.convexes.size()) {
    return host_.surface.solid[host_piece - host_.convexes.size()] ||
           visitor_.surface.solid[visitor_piece - visitor_.convexes.size()];
  }
  const Convex& piece = visitor_.convexes[visitor_piece];
  return piece.kind == ConvexKind::kBox ||
         (piece.kind == ConvexKind::kHull && piece.hull->vertices.size() <= kMostCorners);
}

FeatureContacts::Facet FeatureContacts::facet_of(const Collider& collider, std::uint32_t piece) {
  const ColliderSurface& surface = collider.surface;
  const std::uint32_t triangle = piece - collider.convexes.size();
  const Triangle& corners = surface.triangles[triangle];
  const std::array points{surface.vertices[corners[0]], surface.vertices[corners[1]], surface.vertices[corners[2]]};
  const Vec3 normal = cross(points[1] - points[0], points[2] - points[0]);
  const double area = length(normal);
  return {&surface,
          corners,
          points,
          normal * (area > 0 ? 1 / area : 0),
          surface.features[triangle],
          surface.solid[triangle]};
}

FeatureContacts::Ridge FeatureContacts::ridge_of(const Facet& facet, int k) {
  const int next = k == 2 ? 0 : k + 1;
  return {facet.points[k], facet.points[next] - facet.points[k], facet.corners[k], facet.corners[next]};
}

void FeatureContacts::place(std::uint32_t host_piece, std::uint32_t visitor_piece) {
  points_.clear();
  if (visitor_piece != piece_) place_visitor(visitor_piece);
  own_ = facet_of(host_, host_piece);
}

void FeatureContacts::place_visitor(std::uint32_t piece) {
  piece_ = piece;
  if (piece >= visitor_.convexes.size()) {
    hull_ = nullptr;
    other_ = facet_of(visitor_, piece);
    for (Vec3& point : other_.points) point = turn_ * point + offset_;
    other_.normal = turn_ * other_.normal;
    return;
  }
  const Convex& convex = visitor_.convexes[piece];
  hull_ = convex.hull != nullptr ? convex.hull : &unit_cube();
  hull_axes_ = turn_ * convex.axes;
  const Mat3 stretched = convex.hull != nullptr ? hull_axes_ : hull_axes_ * diagonal(convex.half);
  const Vec3 origin = turn_ * convex.origin + offset_;
  corners_.clear();
  centre_ = {};
  for (const Vec3& vertex : hull_->vertices) {
    corners_.push_back(stretched * vertex + origin);
    centre_ += corners_[corners_.size() - 1];
  }
  centre_ *= 1.0 / corners_.size();
  double farthest = 0;
  for (const Vec3& corner : corners_) farthest = std::max(farthest, length_squared(corner - centre_));
  swing_ = std::sqrt(length_squared(move_.angular) * farthest);
}

bool FeatureContacts::mesh_corner_faces(const Facet& facet, std::uint32_t vertex, const Vec3& direction,
                                        double slope) const {
  const ColliderSurface& surface = *facet.surface;
  Facing facing(&facet == &own_ ? direction : transposed_times(turn_, direction));
  for (const std::uint32_t neighbour : surface.neighbours[vertex]) {
    facing.add(surface.vertices[neighbour] - surface.vertices[vertex]);
    if (!facing.holds(slope, false)) return false;
  }
  return facing.holds(slope, facet.is_solid);
}

bool FeatureContacts::mesh_edge_faces(const Facet& facet, const Ridge& ridge, const Vec3& direction,
                                      double slope) const {
  const ColliderSurface& surface = *facet.surface;
  const Vec3 &origin = surface.vertices[ridge.first], axis = normalized(surface.vertices[ridge.second] - origin);
  Facing facing(&facet == &own_ ? direction : transposed_times(turn_, direction));
  for_common_neighbours(surface, ridge.first, ridge.second,
                        [&](std::uint32_t wing) { facing.add(reject(surface.vertices[wing] - origin, axis)); });
  return facing.holds(slope, facet.is_solid);
}

// Where a mesh goes on from an end and does not fall away, the edge counts a little beyond it, so that a crossing is
// found before it slides there. `facet` is null for a hull.
bool FeatureContacts::is_on_ridge(const Facet* facet, const Ridge& ridge, double share, double gap, const Vec3& outward,
                                  FeatureMeeting& meeting) const {
  const double span = length(ridge.along), beyond = std::max(-share, share - 1) * span;
  meeting.is_at_border = meeting.is_at_border || beyond > -limits_.border;
  if (beyond <= limits_.rounding + kRidgeSlope * std::max(0.0, gap)) return true;
  if (facet == nullptr || beyond > limits_.overhang(span, gap)) return false;
  const Mat3& axes = facet == &own_ ? kIdentity : turn_;
  return goes_on(*facet->surface, share < 0.5 ? ridge.first : ridge.second,
                 transposed_times(axes, ridge.along) / (share < 0.5 ? -span : span), transposed_times(axes, outward),
                 0);
}

void FeatureContacts::cross_ridges(const Ridge& of_host, const Ridge& of_visitor) {
  const Vec3 offset = of_visitor.from - of_host.from;
  const EdgeCrossing crossing(of_host.along, of_visitor.along, offset);
  if (!crossing.is_sound()) return;
  if (crossing.is_farther_than(reach_)) return;
  const auto [host_share, visitor_share] = crossing.shares({});
  const Vec3 move = move_at(of_visitor.from + of_visitor.along * std::clamp(visitor_share, 0.0, 1.0));
  const Vec3 direction = crossing.direction();
  const Facet* other = hull_ == nullptr ? &other_ : nullptr;
  for (const Vec3& normal : {direction, -direction}) {
    const double gap = dot(offset, normal), closing = -dot(move, normal);
    if (!limits_.accept(gap, closing)) continue;
    FeatureMeeting meeting;
    const auto cross_at = [&](const std::pair<double, double>& shares, double gap_then) {
      meeting.is_at_border = false;
      return is_on_ridge(other, of_visitor, shares.second, gap_then, -normal, meeting) &&
             is_on_ridge(&own_, of_host, shares.first, gap_then, normal, meeting);
    };
    const double gap_then = std::max(0.0, gap - closing);
    if (!cross_at(crossing.shares(move * arrival_of(gap, closing)), gap < 0 ? gap : gap_then) &&
        (gap_then == 0 || !cross_at({host_share, visitor_share}, gap)))
      continue;
    const bool visitor_faces = other != nullptr ? mesh_edge_faces(other_, of_visitor, -normal, limits_.slope)
                                                : hull_corner_faces(of_visitor.first, -normal) &&
                                                      hull_corner_faces(of_visitor.second, -normal);
    if (!visitor_faces || !mesh_edge_faces(own_, of_host, normal, limits_.slope)) continue;
    meeting.is_ahead = std::max(std::abs(host_share - 0.5), std::abs(visitor_share - 0.5)) > 0.5 && gap_then == 0;
    const bool is_flatter =
        other == nullptr || std::abs(dot(own_.normal, normal)) >= std::abs(dot(other_.normal, normal));
    return points_.push_back({of_host.from + of_host.along * host_share, normal, gap, is_flatter, meeting});
  }
}

// `heights` are of the other's corners over the face.
void FeatureContacts::touch_corners(const Facet& face, const Facet& other, const Vec3& heights) {
  const bool host_has_face = &face == &own_;
  const Vec3 centre = host_has_face ? offset_ : Vec3{};
  for (int k = 0; k < 3; ++k) {
    if (!other.features.has(TriangleFeatures::kOwnCorner, k)) continue;
    const Vec3 &corner = other.points[k], move = host_has_face ? move_at(corner) : -move_at(corner);
    for (double side = 1; side >= (face.is_solid ? 1 : -1); side -= 2) {
      const Vec3 outward = face.normal * side;
      const double gap = heights[k] * side, closing = -dot(move, outward);
      if (!limits_.accept(gap, closing)) continue;
      const auto meeting = meet_face(face.points, face.normal, face.features, corner, move, gap, closing, limits_,
                                     face.is_solid ? nullptr : &centre);
      if (!meeting || !mesh_corner_faces(other, other.corners[k], -outward, limits_.slope)) continue;
      points_.push_back(host_has_face ? Point{corner - outward * gap, outward, gap, true, *meeting}
                                      : Point{corner, -outward, gap, false, *meeting});
    }
  }
}

// Such a pair has no contact of its own, but may gain one from any move that was not expected.
bool FeatureContacts::has_corner_beside_edge(const Facet& with_corner, const Facet& with_edge) const {
  for (int i = 0; i < 3 && with_corner.features.has_any(TriangleFeatures::kOwnCorner); ++i) {
    if (!with_edge.features.has(TriangleFeatures::kOwnEdge, i)) continue;
    const Ridge ridge = ridge_of(with_edge, i);
    for (int k = 0; k < 3; ++k) {
      if (!with_corner.features.has(TriangleFeatures::kOwnCorner, k)) continue;
      const Vec3 offset = with_corner.points[k] - ridge.from;
      const double share = std::clamp(dot(offset, ridge.along) / length_squared(ridge.along), 0.0, 1.0);
      const Vec3 apart = offset - ridge.along * share;
      if (!(length_squared(apart) <= square(limits_.margin)) || length(apart) <= limits_.rounding) continue;
      const Vec3 outward = normalized(apart);
      if (!mesh_corner_faces(with_corner, with_corner.corners[k], -outward, kLevelSlope)) continue;
      if (share > 0 && share < 1
              ? mesh_edge_faces(with_edge, ridge, outward, kLevelSlope)
              : mesh_corner_faces(with_edge, share == 0 ? ridge.first : ridge.second, outward, kLevelSlope))
        return true;
    }
  }
  return false;
}

// Two triangles are deep if they cut each other, and each reaches well behind the other. The arguments are the heights
// of the other's corners over each.
bool FeatureContacts::cut_deeply(const Vec3& over_own, const Vec3& over_other) const {
  const auto is_deep = [&](const Vec3& heights, const Facet& under) {
    return min_component(heights) < -searched_depth() &&
           max_component(heights) >= (under.is_solid ? -limits_.rounding : searched_depth());
  };
  if (!is_deep(over_own, own_) || !is_deep(over_other, other_)) return false;
  const Vec3 line = normalized_or(cross(own_.normal, other_.normal), {});
  const auto [own_from, own_to] = stretch_in_plane(own_.points, over_other, line, limits_.rounding);
  const auto [other_from, other_to] = stretch_in_plane(other_.points, over_own, line, limits_.rounding);
  return std::max(own_from, other_from) <= std::min(own_to, other_to) + limits_.rounding;
}

FeatureContacts::Verdict FeatureContacts::touch_triangle(std::uint32_t host_piece, std::uint32_t visitor_piece) {
  place(host_piece, visitor_piece);
  const auto heights_of = [](const Facet& facet, const Facet& over) {
    const auto height = [&](int k) { return dot(facet.points[k] - over.points[0], over.normal); };
    return Vec3{height(0), height(1), height(2)};
  };
  const auto gap_of = [](const Vec3& heights) { return std::max(min_component(heights), -max_component(heights)); };
  const Vec3 over_own = heights_of(other_, own_), over_other = heights_of(own_, other_);
  const double gap = std::max(gap_of(over_own), gap_of(over_other));
  if (gap > reach_) return {gap};
  if (gap > limits_.margin + limits_.depth) {
    const bool own_parts = gap == gap_of(over_own);
    const Vec3 apart =
        own_parts ? own_.normal * std::copysign(1, over_own.x) : other_.normal * -std::copysign(1, over_other.x);
    double closing = 0;
    for (const Vec3& point : other_.points) closing = std::max(closing, -dot(move_at(point), apart));
    if (gap - closing > limits_.margin + limits_.depth) return {gap};
  }

  if (own_.normal != Vec3{}) touch_corners(own_, other_, over_own);
  if (other_.normal != Vec3{}) touch_corners(other_, own_, over_other);
  for (int i = 0; i < 3; ++i) {
    if (!own_.features.has(TriangleFeatures::kOwnEdge, i)) continue;
    for (int j = 0; j < 3; ++j) {
      if (other_.features.has(TriangleFeatures::kOwnEdge, j)) cross_ridges(ridge_of(own_, i), ridge_of(other_, j));
    }
  }
  return {gap, cut_deeply(over_own, over_other) || has_corner_beside_edge(own_, other_) ||
                   has_corner_beside_edge(other_, own_)};
}

}  // namespace kiln
