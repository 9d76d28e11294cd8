// Whether two pieces come within reach in a step. piece_contacts.cpp finds the contacts of those that do.
#include "core/collision/closest.h"
#include "core/collision/piece_contacts.h"
#include "core/collision/separating_axes.h"

namespace kiln {

// Of b against a in one step, at the smaller body's piece.
Vec3 PieceCollider::relative_move(const Piece& a, const Piece& b) const {
  const bool at_a = b.convex.kind == ConvexKind::kPlane ||
                    (a.convex.kind != ConvexKind::kPlane && a_.collider->radius < b_.collider->radius);
  const Vec3& point = at_a ? a.centre : b.centre;
  return (b_.velocity.at(point - offset_) - a_.velocity.at(point) + b.deformation - a.deformation) * query_.dt;
}

// The widest gap along the normal that may need a contact.
double PieceCollider::reach_along(const Vec3& normal, const Vec3& move) const {
  return query_.margin + swing_ + std::max(0.0, -dot(normal, move));
}

// Most triangles whose boxes meet a piece have all of it on one side, or lie off to the side of it.
std::optional<Separation> PieceCollider::clear_of_triangle(const Piece& a, const Piece& b, const Vec3& move) const {
  for (const Piece* piece : {&a, &b}) {
    if (!is_triangle(piece->convex)) continue;
    Vec3 normal = triangle_normal(piece->convex);
    if (dot(normal, b.centre - a.centre) < 0) normal = -normal;
    if (const double gap = gap_along(a.convex, b.convex, normal); gap > reach_along(normal, move))
      return {{normal, gap}};
    const Vec3 across =
        piece == &a ? b.centre - closest_on_core(a.convex, b.centre) : closest_on_core(b.convex, a.centre) - a.centre;
    normal = normalized_or(across, normal);
    if (const double gap = gap_along(a.convex, b.convex, normal); gap > reach_along(normal, move))
      return {{normal, gap}};
  }
  return std::nullopt;
}

void PieceCollider::place_pieces(std::uint32_t index_a, std::uint32_t index_b) {
  if (!piece_a_ || piece_a_->index != index_a) piece_a_.emplace(a_, index_a, Vec3{});
  if (!piece_b_ || piece_b_->index != index_b) piece_b_.emplace(b_, index_b, offset_);
}

// A Bloom filter spares two fine meshes a look at every old contact for each pair of triangles.
bool PieceCollider::may_have_touched(std::uint32_t index_a, std::uint32_t index_b) {
  constexpr std::size_t kFewContacts = 32, kBitsForEach = 32;
  if (previous_.size() <= kFewContacts) return true;
  const auto bit_of = [&](std::uint32_t a, std::uint32_t b) { return (a * 0x9e3779b1U + b) % touched_.size(); };
  if (touched_.empty()) {
    touched_.resize(kBitsForEach * previous_.size() + 1);
    for (const Contact& old : previous_) touched_[bit_of(old.piece_a, old.piece_b)] = true;
  }
  return touched_[bit_of(index_a, index_b)];
}

Proximity PieceCollider::search(std::uint32_t index_a, std::uint32_t index_b, LastSeparation& last,
                                bool wants_contacts) {
  place_pieces(index_a, index_b);
  const Piece &a = *piece_a_, &b = *piece_b_;
  const Vec3 move = relative_move(a, b);

  if (a.convex.kind == ConvexKind::kPlane || b.convex.kind == ConvexKind::kPlane) {
    if (a.convex.kind == b.convex.kind) return {};
    const Vec3 normal = a.convex.kind == ConvexKind::kPlane ? a.convex.axes.y : -b.convex.axes.y;
    touch_plane(a.convex, b.convex, reach_along(normal, move), manifold_);
    emit(a, b, {}, Encounter::kClear);
    return {!manifold_.points.empty()};
  }

  bool known = false;
  Vec3 pushes;  // the sum of the loaded normals
  for (const Contact& old : may_have_touched(index_a, index_b) ? std::span(previous_) : std::span<const Contact>()) {
    if (old.piece_a != index_a || old.piece_b != index_b) continue;
    if (!known && last.simplex.count == 0) last.axis = old.normal;
    known = true;
    if (old.is_loaded()) pushes += old.normal;
  }
  if (!known && last.axis != Vec3{}) {
    const double gap = gap_along(a.convex, b.convex, last.axis);
    if (gap > reach_along(last.axis, move)) return {false, gap};
  }
  if (!known && last.simplex.count == 0) {
    if (const std::optional<Separation> clear = clear_of_triangle(a, b, move)) {
      last.axis = clear->normal;
      return {false, clear->gap};
    }
  }

  const SweepLimits& limits = query_.limits;
  // At a seam, the search of a curved piece ends near where it starts, and only a flat side is a safe start.
  const bool is_safe = known || last.simplex.count > 0 || (a_.collider->is_one_piece() && b_.collider->is_one_piece());
  Separation now = separation(a.convex, b.convex, is_safe ? last.axis : Vec3{}, limits.size, last.simplex);
  if (now.gap < -limits.graze_depth) now = least_penetration(a.convex, b.convex, now, limits.size);
  last = {now.normal, now.simplex};
  if (now.gap > reach_along(now.normal, move)) return {false, now.gap};
  // What rests on the edge of a tile does not bear on its side.
  const bool loaded = dot(pushes, now.normal) > length(pushes) / 2;
  const bool has_one_triangle = is_triangle(a.convex) != is_triangle(b.convex);
  if (wants_contacts && !(has_one_triangle && touch_by_features(index_a, index_b, now))) touch(a, b, now, move, loaded);
  return {true, now.gap};
}

}  // namespace kiln
