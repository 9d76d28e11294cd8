#include "core/rigid/flight/free_motion.h"

#include "core/forces/region.h"
#include "core/rigid/flight/ballistic.h"
#include "core/rigid/flight/force_switching.h"
#include "core/rigid/keyframes.h"

namespace kiln {

struct FreeMotion::Model : ForceModel {
  using ForceModel::ForceModel;
};

namespace {

const Composite* composite_at(BodySet bodies, std::size_t place) {
  return bodies.composites.empty() ? nullptr : bodies.composites[place];
}

GroupMember member_at(BodySet bodies, std::size_t place) {
  return {bodies.ids[place], &bodies.motions[place], composite_at(bodies, place)};
}

// The members that springs join to the one at `first`, by rising id. They are marked as taken.
std::vector<GroupMember> take_joined(const ForceModel& model, BodySet bodies, std::size_t first,
                                     std::vector<bool>& taken) {
  const auto place_of = [&](BodyId body) -> std::size_t {
    return std::ranges::lower_bound(bodies.ids, body) - bodies.ids.begin();
  };
  std::vector<GroupMember> members{member_at(bodies, first)};
  taken[first] = true;
  for (std::size_t next = 0; next < members.size(); ++next) {
    GroupMember(members[next]).for_pieces([&](const Composite::Piece& piece) {
      for (const BodyId other : model.sprung_to(piece.id)) {
        std::size_t place = place_of(other);
        if (place == bodies.ids.size() || bodies.ids[place] != other) continue;
        if (const Composite* whole = composite_at(bodies, place)) place = place_of(whole->pieces[0].id);
        if (taken[place]) continue;
        taken[place] = true;
        members.push_back(member_at(bodies, place));
      }
    });
  }
  std::ranges::sort(members, {}, &GroupMember::id);
  return members;
}

// All the bodies as one group, evaluated as they are.
struct Snapshot {
  std::vector<GroupMember> members;
  BodyGroup group;
  std::vector<Phase> rates;

  static std::vector<GroupMember> members_of(BodySet bodies) {
    std::vector<GroupMember> all;
    all.reserve(bodies.ids.size());
    for (std::size_t i = 0; i < bodies.ids.size(); ++i) all.push_back({bodies.ids[i], &bodies.motions[i]});
    return all;
  }

  Snapshot(const ForceModel& model, BodySet bodies, double time)
      : members(members_of(bodies)), group(model, members, time), rates(2 * members.size()) {
    std::vector<Phase> state(rates.size());
    group.load_state(state);
    group.rates(time, state, rates);
  }
};

// Holds the centre of mass while only gravity acts.
Aabb flight_bounds(const Motion& motion, const Vec3& gravity, double dt) {
  return swept(swept({motion.pose.position, motion.pose.position}, motion.velocity.linear * dt), gravity * (dt * dt));
}

bool changes_during(const SceneDescription& scene, const Field& field, double from, double to) {
  const ForceDescription& force = field.description();
  const auto within = [&](double time) { return from <= time && time < to; };
  if (is_impulsive(force)) return within(force.start);
  if (!field.moves_resting_bodies()) return false;
  if (within(force.start) || within(force.end)) return true;
  if (!field.acts_at(from)) return false;
  const BodyId carrier = field.carrier();
  return field.has_gusts_or_waves() || (carrier != kNone && moves_during(scene.bodies[carrier], from, to));
}

}  // namespace

FreeMotion::FreeMotion(const SceneDescription& scene, const std::vector<BodyInertia>& inertias)
    : model_(std::make_unique<Model>(scene, inertias)) {}

FreeMotion::~FreeMotion() = default;

void FreeMotion::set_coupling_force(BodyId body, const Vec3& force, const Vec3& torque) {
  model_->set_coupling_force(body, {force, torque});
}

void FreeMotion::set_applied_loads(double time, std::map<BodyId, AppliedLoad> loads) {
  model_->set_applied_loads(time, std::move(loads));
}

Flotation& FreeMotion::flotation() const { return model_->flotation(); }

std::span<const Field> FreeMotion::fields() const { return model_->fields(); }

BodyId FreeMotion::advance(BodySet bodies, double time, double dt, bool implicitly) const {
  if (!(dt > 0)) return kNone;
  const Model& model = *model_;
  const Vec3& gravity = model.scene.gravity;
  const Scheme scheme = implicitly ? Scheme{Integrator::kBackwardEuler} : model.scheme;
  BodyId failed = kNone;
  std::vector<bool> taken;
  for (std::size_t i = 0; i < bodies.ids.size(); ++i) {
    const BodyId id = bodies.ids[i];
    Motion& motion = bodies.motions[i];
    const Composite* whole = composite_at(bodies, i);
    if (whole != nullptr && (whole->is_held || whole->pieces[0].id != id)) continue;
    const auto falls = [&](BodyId body, const Vec3& arm) {
      return (!model.has_own_forces(body) && model.steady_fields_on(body).empty()) ||
             feels_only_gravity(body, time, time + dt, grown(flight_bounds(motion, gravity, dt), length(arm)));
    };
    const auto piece_falls = [&](const Composite::Piece& piece) { return falls(piece.id, piece.frame.position); };
    const auto is_sprung = [&](const Composite::Piece& piece) { return !model.sprung_to(piece.id).empty(); };
    int own_retries = 0;
    int& retries = bodies.implicit_retries.empty() ? own_retries : bodies.implicit_retries[i];
    bool met = true;
    BodyId lightest = id;  // of those that move together, and so the likeliest to be too stiff
    if (whole != nullptr ? std::ranges::all_of(whole->pieces, piece_falls) : falls(id, {})) {
      const Vec3& moments = (whole != nullptr ? whole->inertia : model.inertias[id]).moments;
      met = fly(model.scheme, gravity, moments, motion, dt, retries);
    } else if (whole != nullptr ? std::ranges::none_of(whole->pieces, is_sprung) : model.sprung_to(id).empty()) {
      std::array alone{member_at(bodies, i)};
      met = advance_group(model, scheme, alone, time, dt, retries);
    } else {
      taken.resize(bodies.ids.size());
      if (taken[i]) continue;
      std::vector<GroupMember> members = take_joined(model, bodies, i, taken);
      met = advance_group(model, scheme, members, time, dt, retries);
      lightest = std::ranges::min_element(members, {}, [&](const GroupMember& one) {
                   return model.inertias[one.id].mass;
                 })->id;
    }
    if (retries > kMostImplicitRetries) throw StepFailure{StepFailure::Kind::kTooStiff, lightest};
    if (!met && failed == kNone) failed = lightest;
  }
  return failed;
}

void FreeMotion::accelerations(BodySet bodies, double time, std::span<Twist> out) const {
  const Snapshot snapshot(*model_, bodies, time);
  for (std::size_t i = 0; i < bodies.ids.size(); ++i) {
    out[i] = {snapshot.rates[2 * i].velocity,
              rotate(bodies.motions[i].pose.rotation, snapshot.rates[2 * i + 1].velocity)};
  }
}

void FreeMotion::compliances(BodySet bodies, double time, std::vector<Compliance>& out) const {
  Snapshot(*model_, bodies, time).group.append_compliances(out);
}

bool FreeMotion::feels_only_gravity(BodyId body, double from, double to, const Aabb& path_bounds) const {
  return !model_->has_own_forces(body) && std::ranges::none_of(model_->steady_fields_on(body), [&](const Field* field) {
    return field->acts_during(from, to) && overlaps(model_->reach(*field, body), path_bounds);
  });
}

bool FreeMotion::are_unforced(std::span<const BodyId> bodies) const {
  const bool has_fields = !model_->fields().empty();
  return std::ranges::none_of(bodies, [&](BodyId body) {
    return model_->has_own_forces(body) || (has_fields && !model_->steady_fields_on(body).empty());
  });
}

std::span<const BodyId> FreeMotion::sprung_to(BodyId body) const { return model_->sprung_to(body); }

double FreeMotion::next_change(BodyId body, double time, const Aabb& path_bounds) const {
  const AppliedLoad* applied = model_->applied_load(body, time, kInfinity);
  const bool is_struck = applied != nullptr && applied->impulse != Twist{} && model_->applied_at() > time;
  double next = is_struck ? model_->applied_at() : kInfinity;
  for (const auto fields : {model_->steady_fields_on(body), model_->impulsive_fields_on(body)}) {
    for (const Field* field : fields) {
      const ForceDescription& force = field->description();
      const double moment = force.start > time ? force.start : force.end;
      if (moment > time && moment < next && overlaps(model_->reach(*field, body), path_bounds)) next = moment;
    }
  }
  return next;
}

bool FreeMotion::anything_changes(double from, double to) const {
  return model_->has_loads_within(from, to) || std::ranges::any_of(model_->fields(), [&](const Field& field) {
           return changes_during(model_->scene, field, from, to);
         });
}

bool FreeMotion::disturbs(BodyId body, const Pose& pose, double from, double to) const {
  const auto disturbing = [&](const Field* field) {
    return changes_during(model_->scene, *field, from, to) && contains(model_->reach(*field, body), pose.position);
  };
  return model_->applied_load(body, from, to) != nullptr ||
         std::ranges::any_of(model_->steady_fields_on(body), disturbing) ||
         std::ranges::any_of(model_->impulsive_fields_on(body), disturbing);
}

Twist FreeMotion::impulse_response(BodyId body, const Pose& pose, double from, double to) const {
  Load sum;
  for (const Field* field : model_->impulsive_fields_on(body)) {
    if (changes_during(model_->scene, *field, from, to) && contains(model_->reach(*field, body), pose.position)) {
      sum += model_->load(*field, body, {pose, {}}, field->description().start);
    }
  }
  if (const AppliedLoad* applied = model_->applied_load(body, from, to))
    sum += {applied->impulse.linear, applied->impulse.angular};
  const BodyInertia& inertia = model_->inertias[body];
  if (sum.force == Vec3{} && sum.torque == Vec3{}) return {};
  return {sum.force / inertia.mass, rotate(pose.rotation, over(unrotate(pose.rotation, sum.torque), inertia.moments))};
}

double FreeMotion::spring_energy(std::span<const Pose> poses, const std::function<bool(BodyId)>& is_absent) const {
  const auto place = [&](const SpringEnd& end) {
    return end.body == kNone ? end.anchor : to_parent(poses[end.body], end.anchor);
  };
  const auto loose = [&](const SpringEnd& end) { return end.body != kNone && is_absent && is_absent(end.body); };
  double energy = 0;
  for (const Spring& spring : model_->springs()) {
    if (std::ranges::any_of(spring.ends, loose)) continue;
    energy += spring.energy(length(place(spring.ends[1]) - place(spring.ends[0])));
  }
  return energy;
}

std::vector<ForceDescription> steady_forces(const std::vector<ForceDescription>& forces) {
  std::vector<ForceDescription> steady;
  for (const ForceDescription& force : forces) {
    if (is_impulsive(force) || force.start > 0 || force.end <= 0) continue;
    steady.push_back({force.effect, force.region, -kInfinity, kInfinity, force.bodies, true, force.objects});
    if (auto* water = std::get_if<Water>(&steady.back().effect)) water->waves.clear();
  }
  return steady;
}

}  // namespace kiln
