// Penalty contact. Each is a damped spring that only pushes, with Coulomb friction on a tangential spring. Every point
// has a stiffness scale, which rises until no contact there is deeper than a small part of the skin.
#pragma once

#include "core/deformable/contact/point_contact.h"

namespace kiln {

class ContactForces {
 public:
  explicit ContactForces(const IslandLayout& layout) : layout_(layout) {}

  void begin(std::span<const NearBody> bodies, double dt);

  // Takes the contacts of a new iterate, and warm starts them from the last one's.
  void take(const FoundContacts& found, std::span<const Vec3> moves);

  void add_terms(std::span<const Vec3> moves, NodeSystem& system) const;

  // After a linear solve: updates the loads, and stiffens contacts that sank too deep. Returns by how much the
  // friction, in all, differs from that which the solve assumed, as a fraction of the loads and `weight` together.
  double update_loads(std::span<const Vec3> moves, double weight, bool is_whole_step);

  // No paths cross, and no contact is deeper than it may be.
  bool are_safe(std::span<const Vec3> moves) const;

  // Stores the contact cache and the stiffness scales in the deformables.
  void finish(std::span<const Vec3> moves);

  struct ActiveContact : PointContact {
    double target = 0;    // the depth at which the spring starts to push
    double allowed = 0;   // the greatest depth at the end of the step
    double load = 0;      // as far as it is known; it bounds the friction
    Vec3 start_friction;  // as in CachedPointContact
    bool pushes = false;  // it is in the active set of the next linear solve, which may let it pull
    bool was_stuck = true;
    bool deflects = false;  // its paths crossed in some iterate
    double stiffness = 0;
    double multiplier = 0;  // as in an augmented Lagrangian: a force beside the spring's, for a load that would sink it
    double push = 0;        // the force that the last solve found
    double hessian_share = 0;  // the fraction of its stiffness that is in the next Hessian

    double push_at(double depth) const { return multiplier + stiffness * (depth - target); }
  };
  const std::vector<ActiveContact>& active() const { return active_; }
  // By node: whether a contact there has pushed in this step, or bore a load in the last.
  std::span<const std::uint8_t> pressed() const { return pressed_; }

 private:
  struct Friction {
    Vec3 force;
    double stiffness = 0;
    bool sticks = true;
  };

  // Its rank is 0 if it crosses, 1 if it did, 2 if it did and was not found again, and else 3.
  struct Listed {
    std::uint32_t node = 0, rank = 0;
    std::uint64_t key = 0, pair = 0;
    const PointContact* contact = nullptr;
  };

  std::vector<Listed> in_order(const FoundContacts& found) const;
  double prepare(ActiveContact& contact, std::span<const Vec3> moves) const;
  void warm_start(std::span<ActiveContact> contacts, std::span<const Vec3> moves) const;
  double stiffness_of(const PointContact& contact) const;
  double least_stiffness(std::uint32_t node) const;
  double bounded_scale(std::uint32_t node, double scale) const;
  double usual_depth(const PointContact& contact) const;
  static Friction friction_of(const ActiveContact& contact, const Vec3& move, double stiffness);

  const IslandLayout& layout_;
  std::vector<ActiveContact> active_, next_;
  std::vector<std::uint8_t> pressed_;
  std::vector<CachedPointContact> cache_;         // of the last step, by the island's nodes
  std::vector<double> stiffness_scales_, loads_;  // by node
  double dt_ = 0, metre_ = 1;
  double most_stiffness_ = 0;
  int solves_ = 0;  // in this step
};

}  // namespace kiln
