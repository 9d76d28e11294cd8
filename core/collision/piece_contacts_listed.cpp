// Where one of two pieces is a triangle, their features give the contacts, and a search is left for what they cannot.
#include "core/collision/piece_contacts.h"

namespace kiln {

void PieceCollider::emit_feature(std::uint32_t index_a, std::uint32_t index_b, const FeatureContacts::Point& point) {
  const Mat3& axes = (a_is_host_ ? a_ : b_).axes;
  const Vec3 outward = axes * point.normal, on_host = axes * point.on_host, on_visitor = on_host + outward * point.gap;
  Contact contact = a_is_host_ ? Contact{outward, on_host, on_visitor - offset_, point.gap}
                               : Contact{-outward, on_visitor + offset_, on_host, point.gap};
  if (point.meeting.is_at_border) {
    place_pieces(index_a, index_b);
    if (slip_past(*piece_a_, *piece_b_, contact.normal)) return;
  }
  has_swept_ = has_swept_ || point.meeting.is_ahead;
  const bool a_owns = point.host_has_face == a_is_host_;
  const Twist &va = a_.velocity, &vb = b_.velocity;
  contact.drive = reject(b_.surface_velocity - a_.surface_velocity, contact.normal);
  contact.owner = a_owns ? NormalOwner::kA : NormalOwner::kB;
  contact.bend = bend_at(contact, va, vb, a_owns ? vb.at(contact.arm_b) : va.at(contact.arm_a));
  contact.piece_a = index_a;
  contact.piece_b = index_b;
  found_.push_back(contact);
}

// Returns whether the features serve for these pieces, and makes them ready if so.
bool PieceCollider::has_features(std::uint32_t index_a, std::uint32_t index_b) {
  const bool a_is_triangle = index_a >= a_.collider->convexes.size();
  const bool b_is_triangle = index_b >= b_.collider->convexes.size();
  if ((!a_is_triangle && !b_is_triangle) || deforms(a_) || deforms(b_)) return false;
  const bool a_is_host = a_is_triangle && (!b_is_triangle || a_.collider->radius >= b_.collider->radius);
  if (!features_ || a_is_host != a_is_host_) features_.emplace(a_is_host ? a_ : b_, a_is_host ? b_ : a_, query_);
  a_is_host_ = a_is_host;
  return a_is_host ? features_->suits(index_a, index_b) : features_->suits(index_b, index_a);
}

// For a triangle and a convex piece that are within reach. Returns whether that has found all of their contacts.
bool PieceCollider::touch_by_features(std::uint32_t index_a, std::uint32_t index_b, const Separation& now) {
  if (!has_features(index_a, index_b) || now.gap < -features_->searched_depth()) return false;
  a_is_host_ ? features_->touch_hull(index_a, index_b) : features_->touch_hull(index_b, index_a);
  const std::size_t known = found_.size();
  for (const FeatureContacts::Point& point : features_->points()) emit_feature(index_a, index_b, point);
  if (now.simplex.count == 3 && found_.size() - known == features_->points().size()) return true;
  // They are nearest at a corner that faces an edge, or at a border.
  return exposure(a_is_host_ ? *piece_a_ : *piece_b_, a_is_host_ ? now.normal : -now.normal) != Exposure::kExposed;
}

Proximity PieceCollider::collide_listed(std::uint32_t index_a, std::uint32_t index_b, bool known_near,
                                        LastSeparation& last) {
  if (index_a < a_.collider->convexes.size() || index_b < b_.collider->convexes.size() ||
      !has_features(index_a, index_b))
    return collide(index_a, index_b, last);
  const auto [least_gap, needs_search] =
      a_is_host_ ? features_->touch_triangle(index_a, index_b) : features_->touch_triangle(index_b, index_a);
  for (const FeatureContacts::Point& point : features_->points()) emit_feature(index_a, index_b, point);
  const bool touches = !features_->points().empty();
  if (needs_search) {
    const Proximity found = collide(index_a, index_b, last);
    return {touches || found.near, found.least_gap};
  }
  if (touches || known_near) return {touches, std::max(0.0, least_gap)};
  if (least_gap > query_.margin + swing_ + length(b_.velocity.linear - a_.velocity.linear) * query_.dt)
    return {false, least_gap};
  return search(index_a, index_b, last, false);
}

}  // namespace kiln
