// A scene's springs and forces, looked up by body.
#pragma once

#include "core/forces/field.h"
#include "core/integrate/scheme.h"
#include "core/rigid/flight/flotation.h"
#include "core/rigid/flight/free_motion.h"

namespace kiln {

struct SpringEnd {
  BodyId body = kNone;
  Vec3 anchor;  // in the body's principal frame, or in the world
};

struct Spring {
  std::array<SpringEnd, 2> ends;
  double rest_length = 0, stiffness = 0, damping = 0;

  double energy(double length) const { return stiffness * square(length - rest_length) / 2; }
};

class ForceModel {
 public:
  ForceModel(const SceneDescription& description, const std::vector<BodyInertia>& body_inertias);

  const SceneDescription& scene;
  const std::vector<BodyInertia>& inertias;
  const Scheme scheme;

  std::span<const Field> fields() const { return fields_; }
  std::span<const Spring> springs() const { return springs_; }

  // Those that choose the body, in the scene's order.
  std::span<const Field* const> steady_fields_on(BodyId body) const { return choices_[bodies_[body].choice].steady; }
  std::span<const Field* const> impulsive_fields_on(BodyId body) const {
    return choices_[bodies_[body].choice].impulsive;
  }

  std::span<const std::uint32_t> springs_on(BodyId body) const { return springs_on_[body]; }
  std::span<const BodyId> sprung_to(BodyId body) const { return sprung_to_[body]; }
  // Springs, damping or an outside force.
  bool has_own_forces(BodyId body) const {
    return bodies_[body].sprung_or_damped || bodies_[body].coupled || bodies_[body].pushed;
  }

  // From the subsystems, and from a program.
  Load outside_force(BodyId body) const;
  void set_coupling_force(BodyId body, const Load& load);
  void set_applied_loads(double time, std::map<BodyId, AppliedLoad> loads);

  // Whether a program's loads begin in [from, to), and the one on this body if they do.
  bool has_loads_within(double from, double to) const {
    return !applied_.empty() && from <= applied_at_ && applied_at_ < to;
  }
  const AppliedLoad* applied_load(BodyId body, double from, double to) const;
  double applied_at() const { return applied_at_; }

  Flotation& flotation() { return flotation_; }

  const Material& material(BodyId body) const { return scene.materials[scene.bodies[body].material]; }
  Region reach(const Field& field, BodyId body) const { return field.reach(bodies_[body].radius); }
  Load load(const Field& field, BodyId body, const Motion& motion, double time) const;

 private:
  struct Choice {
    std::vector<const Field*> steady, impulsive;
  };

  struct Body {
    std::uint32_t choice = 0;
    bool sprung_or_damped = false, coupled = false, pushed = false;
    double radius = 0;  // about the centre of mass; set if the scene has water
  };

  void attach_springs();
  void choose_fields();

  std::vector<Field> fields_;
  std::vector<Spring> springs_;
  std::vector<Choice> choices_;  // bodies that no force names share the first
  std::vector<Body> bodies_;
  std::vector<Pose> placed_;           // each body's principal frame at time 0
  std::vector<Load> coupling_forces_;  // by body; empty until one is set
  std::map<BodyId, AppliedLoad> applied_;
  double applied_at_ = 0;
  IndexLists springs_on_, sprung_to_;
  Flotation flotation_;
};

}  // namespace kiln
