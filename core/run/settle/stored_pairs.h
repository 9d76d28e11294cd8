// What the contacts of a stored state say, and whether it is still so in a scene that has been edited since.
#pragma once

#include <span>

#include "core/scene/stored_state.h"
#include "core/world/world.h"

namespace kiln {

// A model, which must be of a held scene, with its bodies where a state has them.
class StoredPairs {
 public:
  // Both must outlive this.
  StoredPairs(const Model& model, const StoredState& state);

  // The stored contacts, a list for each pair.
  const std::vector<std::span<const StoredContact>>& pairs() const { return pairs_; }

  const Placement& placement(BodyId body) const { return placements_[body]; }
  bool is_present(BodyId body) const { return present_[body]; }
  bool can_meet(BodyId a, BodyId b) const;  // both are present, and their groups let them collide
  Vec3 point_of(const StoredContact& contact) const;

  // How far a contact may be from a surface, or two bodies inside each other, with no edit to blame.
  double tolerance(BodyId a, BodyId b) const;

  // Whether the points of a pair's contacts still lie on both of its bodies.
  bool lie_on_both(std::span<const StoredContact> contacts) const;

  // The contacts that are within `margin` of touching now, with b moved by `shift`. Their normals point from a to b.
  std::vector<Contact> contacts_of(BodyId a, BodyId b, double margin, const Vec3& shift = {}) const;
  // The same for a body and a ball.
  std::vector<Contact> contacts_with_ball(BodyId a, const Vec3& centre, double radius) const;

 private:
  const Model& model_;
  std::vector<std::span<const StoredContact>> pairs_;
  std::vector<Placement> placements_;
  std::vector<bool> present_;
};

// The depth of the deepest, or 0.
double depth_of(std::span<const Contact> contacts);

}  // namespace kiln
