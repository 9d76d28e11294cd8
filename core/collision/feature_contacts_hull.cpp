// A mesh's triangle against a box or a hull.
#include <bit>

#include "core/collision/feature_contacts.h"

namespace kiln {

bool FeatureContacts::hull_corner_faces(std::uint32_t corner, const Vec3& direction) const {
  Facing facing(direction);
  for (const std::uint32_t neighbour : hull_->vertex_neighbours[corner])
    facing.add(corners_[neighbour] - corners_[corner]);
  return facing.holds(limits_.slope, true);
}

// A corner that is clear of the face must stay so, whether it leads or not.
void FeatureContacts::touch_hull_corners(std::span<const double> heights, double side, std::uint64_t near) {
  const Vec3 outward = own_.normal * side;
  for (; near != 0; near &= near - 1) {
    const int i = std::countr_zero(near);
    const double gap = heights[i] * side;
    const Vec3 move = move_at(corners_[i]);
    const double closing = -dot(move, outward);
    if (!limits_.accept(gap, closing)) continue;
    const auto meeting = meet_face(own_.points, own_.normal, own_.features, corners_[i], move, gap, closing, limits_,
                                   own_.is_solid ? nullptr : &centre_);
    if (!meeting || (gap < limits_.border && !hull_corner_faces(i, -outward))) continue;
    points_.push_back({corners_[i] - outward * gap, outward, gap, true, *meeting});
  }
}

// With corner k of the triangle. If that is inside, only the nearest face counts.
void FeatureContacts::touch_hull_faces(int k) {
  const Vec3 &corner = own_.points[k], move = -move_at(corner);
  const Vec3 own_move = transposed_times(hull_axes_, move);
  const auto gap_to = [&](std::size_t face, const Vec3& outward) {
    return dot(corner - corners_[hull_->face_vertices[face][0]], outward);
  };
  InlineVector<std::uint32_t, 2 * kMostCorners> near;
  double widest = -kInfinity;
  for (std::uint32_t face = 0; face < hull_->face_normals.size(); ++face) {
    const double gap = gap_to(face, hull_axes_ * hull_->face_normals[face]);
    if (gap + std::min(0.0, dot(own_move, hull_->face_normals[face])) > limits_.margin) return;
    widest = std::max(widest, gap);
    if (gap >= -limits_.depth) near.push_back(face);
  }
  for (const std::uint32_t face : near) {
    const Vec3 outward = hull_axes_ * hull_->face_normals[face];
    const double gap = gap_to(face, outward);
    if (gap < std::min(0.0, widest) - limits_.rounding) continue;
    InlineVector<Vec3, kMostCorners> outline;
    for (const std::uint32_t vertex : hull_->face_vertices[face]) outline.push_back(corners_[vertex]);
    const auto meeting = meet_face(outline, outward, {}, corner, move, gap, -dot(move, outward), limits_);
    if (meeting && mesh_corner_faces(own_, own_.corners[k], -outward, limits_.slope))
      points_.push_back({corner, -outward, gap, false, *meeting});
  }
}

// With edge k of the triangle. The masks are of the corners that may get below the triangle's plane, and above it: an
// edge that matters has an end in each. Seen along the triangle's edge it must also pass near, and face the triangle.
void FeatureContacts::cross_hull_edges(int k, std::span<const double> heights, std::uint64_t below,
                                       std::uint64_t above) {
  const Ridge ridge = ridge_of(own_, k);
  const Vec3 sideways = normalized_or(cross(ridge.along, own_.normal), {}), move = move_at(centre_);
  const double level = dot(ridge.from, sideways), room = limits_.margin + limits_.depth + swing_;
  const double reach = room + std::abs(dot(move, sideways)), widest = square(reach + std::abs(dot(move, own_.normal)));
  // The sine of the most that a normal of the edge can lean away from the triangle's.
  const double lean = limits_.slope + own_.features.fold();

  if (std::popcount(above) < std::popcount(below)) std::swap(below, above);
  for (std::uint64_t left = below; left != 0; left &= left - 1) {
    const auto i = static_cast<std::uint32_t>(std::countr_zero(left));
    const double beside = dot(corners_[i], sideways) - level;
    for (const std::uint32_t j : hull_->vertex_neighbours[i]) {
      const double out = dot(corners_[j], sideways) - level - beside, up = heights[j] - heights[i];
      const double squared = out * out + up * up;
      const int is_near = int{std::min(beside, beside + out) <= reach} & int{std::max(beside, beside + out) >= -reach} &
                          int{up * up <= lean * lean * squared} &
                          int{square(beside * up - heights[i] * out) <= widest * squared};
      if (is_near == 0 || (j < i && (below >> j & 1) != 0) || ((above >> i | above >> j) & 1) == 0) continue;
      cross_ridges(ridge, {corners_[i], corners_[j] - corners_[i], i, j});
    }
  }
}

void FeatureContacts::touch_hull(std::uint32_t host_piece, std::uint32_t visitor_piece) {
  place(host_piece, visitor_piece);
  const Vec3 move = move_at(centre_);
  const double level = dot(own_.points[0], own_.normal), rise = dot(move, own_.normal);
  const double room = limits_.margin + limits_.depth + swing_;
  const double top = room + std::max(0.0, -rise), bottom = -room - std::max(0.0, rise);
  std::array<double, kMostCorners> all_heights;
  const std::span heights = std::span(all_heights).first(corners_.size());
  std::uint64_t below = 0, above = 0;
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    heights[i] = dot(corners_[i], own_.normal) - level;
    below |= std::uint64_t{heights[i] <= top} << i;
    above |= std::uint64_t{heights[i] >= bottom} << i;
  }

  const double side = own_.is_solid || dot(centre_, own_.normal) >= level ? 1 : -1;
  if (own_.normal != Vec3{}) touch_hull_corners(heights, side, below & above);
  for (int k = 0; k < 3; ++k) {
    if (own_.features.has(TriangleFeatures::kOwnCorner, k)) touch_hull_faces(k);
    if (own_.features.has(TriangleFeatures::kOwnEdge, k)) cross_hull_edges(k, heights, below, above);
  }
}

}  // namespace kiln
