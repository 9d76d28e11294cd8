#include "core/rigid/flight/force_model.h"

#include "core/rigid/keyframes.h"
#include "core/rigid/lists_by_body.h"
#include "core/scene/accuracy.h"

namespace kiln {
namespace {

std::vector<Field> fields_of(const SceneDescription& scene) {
  std::vector<Field> fields;
  fields.reserve(scene.forces.size());
  for (const ForceDescription& force : scene.forces)
    fields.emplace_back(force, Surroundings{scene.gravity, up_vector(scene.up)});
  return fields;
}

}  // namespace

ForceModel::ForceModel(const SceneDescription& description, const std::vector<BodyInertia>& body_inertias)
    : scene(description),
      inertias(body_inertias),
      scheme{scene.solver.integrator, accuracy_of(scene.solver, scene.timing.fps).integration_tolerance},
      fields_(fields_of(scene)),
      bodies_(scene.bodies.size()),
      flotation_(scene, inertias, fields_) {
  for (BodyId id = 0; id < bodies_.size(); ++id) {
    placed_.push_back(keyed_motion(scene.bodies[id], inertias[id], 0, Side::kAfter).pose);
    bodies_[id].sprung_or_damped = material(id).linear_damping != 0 || material(id).angular_damping != 0;
    if (const FloatingShape* shape = flotation_.shape_of(id))
      bodies_[id].radius = shape->radius_about(inertias[id].frame.position);
  }
  attach_springs();
  choose_fields();
}

void ForceModel::attach_springs() {
  std::vector<BodyEntry> springs_on, sprung_to;
  const auto attach = [&](BodyId body, const Vec3& anchor, BodyId other) -> SpringEnd {
    if (body == kNone) return {kNone, anchor};
    bodies_[body].sprung_or_damped = true;
    springs_on.emplace_back(body, springs_.size());
    if (other != kNone) sprung_to.emplace_back(body, other);
    return {body, to_local(placed_[body], anchor)};
  };
  for (const SpringDescription& spring : scene.springs) {
    const std::array ends{attach(spring.a, spring.anchor_a, spring.b), attach(spring.b, spring.anchor_b, spring.a)};
    springs_.push_back({ends, spring.rest_length, spring.stiffness, spring.damping});
  }
  springs_on_ = lists_by_body(std::move(springs_on), bodies_.size());
  sprung_to_ = lists_by_body(std::move(sprung_to), bodies_.size());
}

void ForceModel::choose_fields() {
  choices_.resize(1);
  for (const Field& field : fields_) {
    const ForceDescription& force = field.description();
    const auto add_to = [&](Choice& choice) {
      (is_impulsive(force) ? choice.impulsive : choice.steady).push_back(&field);
    };
    if (!force.bodies) {
      std::ranges::for_each(choices_, add_to);
      continue;
    }
    for (const BodyId id : *force.bodies) {
      if (bodies_[id].choice == 0) {
        bodies_[id].choice = choices_.size();
        choices_.push_back(choices_.front());
      }
      add_to(choices_[bodies_[id].choice]);
    }
  }
}

void ForceModel::set_coupling_force(BodyId body, const Load& load) {
  coupling_forces_.resize(bodies_.size());
  coupling_forces_[body] = load;
  bodies_[body].coupled = load.force != Vec3{} || load.torque != Vec3{};
}

void ForceModel::set_applied_loads(double time, std::map<BodyId, AppliedLoad> loads) {
  for (const auto& [body, load] : applied_) bodies_[body].pushed = false;
  applied_ = std::move(loads);
  applied_at_ = time;
  for (const auto& [body, load] : applied_) bodies_[body].pushed = load.force != Twist{};
}

const AppliedLoad* ForceModel::applied_load(BodyId body, double from, double to) const {
  const auto found = has_loads_within(from, to) ? applied_.find(body) : applied_.end();
  return found != applied_.end() ? &found->second : nullptr;
}

Load ForceModel::outside_force(BodyId body) const {
  Load load = bodies_[body].coupled ? coupling_forces_[body] : Load{};
  if (bodies_[body].pushed) {
    const Twist& force = applied_.at(body).force;
    load += {force.linear, force.angular};
  }
  return load;
}

Load ForceModel::load(const Field& field, BodyId body, const Motion& motion, double time) const {
  if (flotation_.is_sheltered(body, field)) return {};
  Pose carried;
  if (const BodyId carrier = field.carrier(); carrier != kNone) {
    carried =
        keyed_motion(scene.bodies[carrier], inertias[carrier], time, Side::kAfter).pose * inverse(placed_[carrier]);
  }
  return field.load({motion.pose, motion.velocity.linear, motion.velocity.angular, inertias[body].mass, placed_[body],
                     inertias[body].frame, flotation_.shape_of(body), flotation_.dry_faces(body, field)},
                    time, carried);
}

}  // namespace kiln
