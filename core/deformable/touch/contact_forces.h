// The forces at contacts. Each is a damped spring that only pushes, with Coulomb friction on a spring of its own. Every
// point has a hardness, which rises until no contact there is deeper than a small part of the skin.
#pragma once

#include "core/deformable/touch/contact.h"

namespace kiln {

class ContactForces {
 public:
  explicit ContactForces(const Layout& layout) : layout_(layout) {}

  void begin(std::span<const NearBody> bodies, double dt);

  // Takes the contacts of a new guess in place of the last one's.
  void take(std::vector<PointContact>& found, std::span<const Vec3> moves);

  void add_terms(std::span<const Vec3> moves, NodeSystem& system) const;

  // After a solve: notes the loads, and hardens what gave way. Returns by how much the friction, in all, differs from
  // that which the solve assumed, as a share of the loads and `weight` together.
  double weigh(std::span<const Vec3> moves, double weight, bool is_whole_step);

  // None is blocked, or deeper than it may be.
  bool are_safe(std::span<const Vec3> moves) const;

  // Gives the items what they carry to the next step.
  void finish(std::span<const Vec3> moves);

  struct Held : PointContact {
    double target = 0;    // the depth at which the spring starts to push
    double allowed = 0;   // the greatest depth at the end of the step
    double load = 0;      // as far as it is known; it bounds the friction
    Vec3 start_friction;  // as in Grip
    bool pushes = false;  // the next solve takes it to, and lets it pull
    bool was_stuck = true;
    bool deflects = false;  // it was blocked in some guess
    double stiffness = 0;
    double lift = 0;      // a force that it adds to the spring's, for a load that the spring alone would sink under
    double push = 0;      // the force that the last solve found
    double firmness = 0;  // the share of its stiffness that the next solve feels

    double push_at(double depth) const { return lift + stiffness * (depth - target); }
  };
  const std::vector<Held>& held() const { return held_; }

 private:
  struct Rub {
    Vec3 force;
    double energy = 0, stiffness = 0;
    bool sticks = true;
  };

  std::vector<Held> in_order(std::vector<PointContact>& found) const;
  void prepare(Held& contact, std::span<const Vec3> moves);
  double stiffness_of(const PointContact& contact) const;
  double least_stiffness(std::uint32_t node) const;
  double bounded_hardness(std::uint32_t node, double hardness) const;
  double usual_depth(const PointContact& contact) const;
  static Rub rub_of(const Held& contact, const Vec3& move, double stiffness);

  const Layout& layout_;
  std::vector<Held> held_;
  std::vector<Grip> grips_;               // of the last step, by the island's nodes
  std::vector<double> hardness_, loads_;  // by node
  double dt_ = 0, metre_ = 1;
  double most_stiffness_ = 0;
  int solves_ = 0;  // in this step
};

}  // namespace kiln
