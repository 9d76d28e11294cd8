#pragma once

#include "core/collision/collider.h"
#include "core/collision/contact.h"

namespace kiln {

// Two bodies, seen from the frame of one of them.
class HostPair {
 public:
  HostPair(const Placement& a, const Placement& b, bool host_is_a)
      : a_(a),
        b_(b),
        host_is_a_(host_is_a),
        pose_(inverse(Pose{{}, host().rotation}) * Pose{visitor().position - host().position, visitor().rotation}) {}

  const Placement& host() const { return host_is_a_ ? a_ : b_; }
  const Placement& visitor() const { return host_is_a_ ? b_ : a_; }
  const Pose& pose() const { return pose_; }  // of the visitor

  std::uint32_t host_piece(const Contact& contact) const { return host_is_a_ ? contact.piece_a : contact.piece_b; }
  std::uint32_t visitor_piece(const Contact& contact) const { return host_is_a_ ? contact.piece_b : contact.piece_a; }
  Vec3 point_on_host(const Contact& contact) const {
    return transposed_times(host().axes, host_is_a_ ? contact.arm_a : contact.arm_b);
  }
  Vec3 outward(const Contact& contact) const {
    return transposed_times(host().axes, host_is_a_ ? contact.normal : -contact.normal);
  }

  // The triangle that a contact is on, or kNone.
  std::uint32_t triangle_of(const Contact& contact) const {
    const Collider& collider = *host().collider;
    const std::uint32_t piece = host_piece(contact);
    return piece >= collider.convexes.size() && piece < collider.bounded_pieces() ? piece - collider.convexes.size()
                                                                                  : kNone;
  }

  // For a point of the visitor's piece that is `gap` along `outward` from the host's.
  Contact contact_at(const Vec3& point, const Vec3& outward, double gap, std::uint32_t of_host,
                     std::uint32_t of_visitor) const {
    const Mat3& axes = host().axes;
    Contact contact{axes * outward, axes * (point - outward * gap), axes * (point - pose_.position), gap};
    const Vec3 travel = visitor().velocity.at(contact.arm_b);
    contact.piece_a = of_host;
    contact.piece_b = of_visitor;
    contact.owner = host_is_a_ ? NormalOwner::kA : NormalOwner::kB;
    if (!host_is_a_) {
      contact.normal = -contact.normal;
      std::swap(contact.arm_a, contact.arm_b);
      std::swap(contact.piece_a, contact.piece_b);
    }
    contact.drive = reject(b_.surface_velocity - a_.surface_velocity, contact.normal);
    contact.bend = bend_at(contact, a_.velocity, b_.velocity, travel);
    return contact;
  }

 private:
  const Placement &a_, &b_;
  bool host_is_a_;
  Pose pose_;
};

}  // namespace kiln
