#include "core/run/settle/edits.h"

#include "core/base/error.h"
#include "core/rigid/stored_poses.h"
#include "core/run/settle/held_scene.h"
#include "core/run/settle/raised_supports.h"
#include "core/world/initial_state.h"

namespace kiln {
namespace {

// The share of the forces on a body that may be left over. It is five times draft's tolerance, and finds gravity that
// leans by a twentieth of a degree.
constexpr double kUnbalancedShare = 5e-4;
// The share of a force that may lie outside its friction cone, as a normal that is found again differs a little.
constexpr double kConeSlack = 0.01;
// Normals are taken from contacts that are within this share of the smaller body's size: draft's overlap limit.
constexpr double kNormalReach = 0.01;

// Decides which sleepers an edit disturbs. A hash that differs only makes a body a suspect, since much that it covers
// has no bearing on rest. The evidence is in the stored contacts.
class EditSurvey {
 public:
  EditSurvey(const Model& model, const StoredPairs& pairs, const Edits& edits, const StoredState& state)
      : model_(model), pairs_(pairs), edits_(edits), state_(state), disturbed_(model.bodies.size()) {
    for (const BodyId body : edits.retied) disturbed_[body] = true;
    check_contacts();
    check_overlaps();
    check_balance();
  }

  bool is_disturbed(BodyId body) const { return disturbed_[body]; }

 private:
  bool is_edited(BodyId body) const { return std::ranges::binary_search(edits_.bodies, body); }
  bool is_trusted(BodyId body) const { return std::ranges::binary_search(edits_.trusted, body); }

  // Whether friction can still give each of the pair's forces.
  bool is_within_friction(std::span<const StoredContact> stored) const {
    const BodyId a = stored[0].a, b = stored[0].b;
    const std::vector<Contact> now = pairs_.contacts_of(a, b, kNormalReach * model_.scale_of(a, b).size);
    const double friction = model_.surface_of(a, b).static_friction;
    double load = 0;
    for (const StoredContact& contact : stored) load += length(contact.force);
    return now.empty() || std::ranges::all_of(stored, [&](const StoredContact& contact) {
             return std::ranges::any_of(now, [&](const Contact& found) {
               const double excess =
                   length(reject(contact.force, found.normal)) - friction * dot(contact.force, found.normal);
               return excess <= kConeSlack * load / static_cast<double>(stored.size());
             });
           });
  }

  void check_contacts() {
    for (const std::span<const StoredContact> stored : pairs_.pairs()) {
      const BodyId a = stored[0].a, b = stored[0].b;
      const bool is_suspect = is_edited(a) || is_edited(b);
      if ((is_suspect && !pairs_.lie_on_both(stored)) ||
          ((is_suspect || edits_.surroundings) && !is_within_friction(stored)))
        disturbed_[a] = disturbed_[b] = true;
    }
  }

  void check_overlaps() {
    if (edits_.bodies.empty()) return;
    const State start = initial_state(model_, {state_.bodies, {}, state_.joints});
    for (PairId pair = 0; pair < start.pairs.size(); ++pair) {
      const auto [a, b] = start.broad_phase.bodies_of(pair);
      if (!(is_edited(a) || is_edited(b)) || is_trusted(a) || is_trusted(b)) continue;
      if (start.pairs[pair].jointed || !pairs_.can_meet(a, b)) continue;
      if (depth_of(pairs_.contacts_of(a, b, 0)) > pairs_.tolerance(a, b)) disturbed_[a] = disturbed_[b] = true;
    }
  }

  // The stored forces on a body, about its centre of mass.
  struct ContactLoad {
    Vec3 force, torque;
    double sum = 0;         // of their sizes
    double resistance = 0;  // the greatest torque against rolling and spinning, which is not stored
  };

  std::vector<ContactLoad> contact_loads() const {
    std::vector<ContactLoad> loads(model_.bodies.size());
    for (const StoredContact& contact : state_.contacts) {
      const Surface surface = model_.surface_of(contact.a, contact.b);
      for (const auto& [body, force] : {std::pair(contact.a, -contact.force), std::pair(contact.b, contact.force)}) {
        ContactLoad& load = loads[body];
        load.force += force;
        load.torque += cross(pairs_.point_of(contact) - pairs_.placement(body).position, force);
        load.sum += length(force);
        load.resistance += length(force) * (surface.rolling_resistance + surface.spinning_resistance);
      }
    }
    return loads;
  }

  bool is_balanced(BodyId body, const Twist& acceleration, const ContactLoad& load) const {
    const BodyInertia& inertia = model_.inertias[body];
    const Placement& placement = pairs_.placement(body);
    const Vec3 force = load.force + acceleration.linear * inertia.mass;
    const Vec3 torque =
        load.torque + placement.axes * times(inertia.moments, transposed_times(placement.axes, acceleration.angular));
    const double allowed = kUnbalancedShare * (inertia.mass * model_.typical_acceleration + load.sum);
    return length(force) <= allowed && length(torque) <= allowed * placement.collider->radius + load.resistance;
  }

  // A state does not hold the forces of joints, so a jointed body is woken by any edit of it or its partners.
  void check_balance() {
    std::vector<BodyId> ids;
    std::vector<Motion> motions;
    for (BodyId id = 0; id < model_.bodies.size(); ++id) {
      if (model_.inertias[id].mass == 0 || !pairs_.is_present(id)) continue;
      ids.push_back(id);
      motions.push_back({{pairs_.placement(id).position, pairs_.placement(id).rotation}, {}});
    }
    std::vector<Twist> accelerations(ids.size());
    model_.free_motion.accelerations({ids, motions}, 0, accelerations);
    const std::vector<ContactLoad> loads = contact_loads();
    const auto edited = [&](BodyId body) { return is_edited(body); };
    const auto has_edited_end = [&](std::uint32_t joint) {
      return is_edited(model_.joint_ends[joint].a) || is_edited(model_.joint_ends[joint].b);
    };
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const BodyId id = ids[i];
      if (is_trusted(id) || disturbed_[id]) continue;
      if (!model_.joints_of[id].empty()) {
        disturbed_[id] = std::ranges::any_of(model_.joints_of[id], has_edited_end);
      } else if (edits_.surroundings || edited(id) || std::ranges::any_of(model_.free_motion.sprung_to(id), edited)) {
        disturbed_[id] = !is_balanced(id, accelerations[i], loads[id]);
      }
    }
  }

  const Model& model_;
  const StoredPairs& pairs_;
  const Edits& edits_;
  const StoredState& state_;
  std::vector<bool> disturbed_;
};

// A prop that has since become a triangle mesh cannot be thickened. Then every suspect has lost its contacts.
SceneDescription as_it_was_settled(const SceneDescription& scene, double rest_offset) {
  try {
    return thickened(held_at_start(scene, true), rest_offset);
  } catch (const InputError&) {
    return held_at_start(scene, true);
  }
}

}  // namespace

std::vector<BodyId> wake_what_edits_disturb(const SceneDescription& scene, const Edits& edits, StoredState& state) {
  if (edits.bodies.empty() && !edits.surroundings && edits.retied.empty()) return {};
  const SceneDescription held = as_it_was_settled(scene, edits.rest_offset);
  const Model model(held);
  const StoredPairs pairs(model, state);
  const EditSurvey survey(model, pairs, edits, state);
  const std::vector<StoredBody> before = state.bodies;
  lift_bodies(model, pairs, edits, {}, state);
  std::vector<BodyId> woken;
  for (std::size_t i = 0; i < before.size(); ++i) {
    StoredBody& stored = state.bodies[i];
    const BodyDescription& body = scene.bodies[stored.body];
    const bool waits_for_cue = body.asleep && body.wake_time < kInfinity;
    if (survey.is_disturbed(stored.body) && !waits_for_cue) stored.asleep = false;
    if (before[i].asleep && !stored.asleep && stored.present) woken.push_back(stored.body);
  }
  for (StoredDeformable& stored : state.deformables) stored.asleep = stored.asleep && !edits.surroundings;
  return woken;
}

}  // namespace kiln
