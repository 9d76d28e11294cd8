// Making, stepping and editing a world.
#include <utility>

#include "core/build/joints/freedom.h"
#include "core/scene/accuracy.h"
#include "core/scene/find_body.h"
#include "io/api/world_impl.h"
#include "io/jobs/live/input_log.h"

namespace kiln::api {

kiln::Quat rotation_of(const Quat& given) {
  const kiln::Quat rotation{given[0], given[1], given[2], given[3]};
  const double size = dot(rotation, rotation);
  if (!(size > 1e-12 && size < 1e12)) throw InputError("a rotation is a quaternion x, y, z, w, which is not zero");
  return std::abs(size - 1) < 1e-14 ? rotation : normalized(rotation);
}

World::Impl::Impl(const Scene& given, const WorldOptions& options)
    : scene(given), identity(physics_identity(inputs())), team(thread_count(options.threads)) {
  if (!inputs().brittle.empty()) {
    throw InputError(inputs().files.front().string() + ": " + in_quotes(inputs().brittle.front().name) +
                     " is brittle, and only a bake finds cracks; bake the scene, or give the body a pattern and glue");
  }
  RunOptions run_options{.start = inputs().start, .direction = &inputs().direction};
  if (options.progress) run_options.on_search = [&](const SearchProgress& now) { options.progress(now.fraction); };
  team.run([&] { live = std::make_unique<LiveWorld>(inputs().scene, std::move(run_options), options.record); });
  rules.emplace(live->scene());
  other_names = live->point_names();
  for (const JointDescription& joint : live->scene().joints) {
    if (joint.type != JointType::kGlue) other_names.joints.push_back({joint.name});
  }
  list_names();
}

void World::Impl::list_names() {
  const std::size_t kept = std::min(names.size(), scene.names().size());
  for (const std::string& name : std::span(names).subspan(kept)) ids.erase(name);
  names.resize(kept);
  for (const BodyDescription& body : std::span(live->scene().bodies).subspan(kept)) {
    ids[body.name] = names.size();
    names.push_back(body.name);
  }
}

void World::Impl::check_idle() const {
  if (is_stepping) throw InputError("the world is in the middle of a step, so a callback cannot use it");
}

void World::Impl::check_usable() const {
  check_idle();
  if (!failure.empty()) throw RunError("the world must be restored, since a step failed: " + failure);
}

BodyId World::Impl::body_named(const std::string& name) const {
  if (const auto found = ids.find(name); found != ids.end()) return found->second;
  const BodyId body = find_body(inputs().scene, name);
  if (body == kNone) throw InputError(no_such_body(inputs().scene, name));
  return body;
}

void World::Impl::queue(const Edit& edit) {
  const double step_rate = accuracy_of(inputs().scene.solver, inputs().scene.timing.fps).step_rate;
  const std::string fault = rules->fault(edit, static_cast<double>(live->steps()) / step_rate);
  if (!fault.empty()) throw InputError(fault);
  live->queue(edit);
  if (edit.kind == EditKind::kPlace || edit.kind == EditKind::kRemove) shown.reset();
}

World::World(const Scene& scene, const WorldOptions& options)
    : impl_(guarded([&] { return std::make_unique<Impl>(scene, options); })) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

std::int64_t World::steps() const { return impl_->live->steps(); }
const std::vector<std::string>& World::names() const { return impl_->names; }

double World::step_rate() const {
  const SceneDescription& scene = impl_->inputs().scene;
  return accuracy_of(scene.solver, scene.timing.fps).step_rate;
}

void World::step(std::int64_t count, const std::function<void()>& after_each) {
  Impl& self = *impl_;
  if (count < 0 || static_cast<double>(count) > kMostSteps)
    throw InputError("the count of steps must be from 0 to " + number_text(kMostSteps) + "; to go back, restore");
  // A caller's exception waits until the step is done, and is told apart from a failure of the step.
  std::exception_ptr callers;
  const auto ask = [&](const BodyContact& contact) {
    try {
      return callers || self.filter(self.contact_of(contact));
    } catch (...) {
      callers = std::current_exception();
      return true;
    }
  };
  const auto goes_on = [&] {
    try {
      if (!callers && after_each) after_each();
    } catch (...) {
      callers = std::current_exception();
    }
    return !callers;
  };
  self.run([&] {
    self.shown.reset();
    self.is_stepping = true;
    try {
      self.live->step(count, self.filter ? LiveWorld::Filter(ask) : nullptr, goes_on);
    } catch (const std::exception& error) {
      self.is_stepping = false;
      self.failure = error.what();
      throw;
    }
    self.is_stepping = false;
  });
  if (callers) std::rethrow_exception(callers);
}

void World::set_contact_filter(std::function<bool(const Contact&)> filter) {
  impl_->check_idle();
  impl_->filter = std::move(filter);
}

namespace {

// From newtons and newton metres, or those times seconds, as the builder converts them.
Twist load_in_scene(const Vec3& linear, const Vec3& angular, LengthUnit unit) {
  const double metres = metres_in(unit);
  return {vector_of(linear) * (1 / metres), vector_of(angular) * (1 / (metres * metres))};
}

}  // namespace

void World::apply_impulse(const std::string& body, const Vec3& impulse, const std::optional<Vec3>& point,
                          const Vec3& angular_impulse) {
  impl_->use([&] {
    impl_->queue({.kind = EditKind::kImpulse,
                  .subject = impl_->body_named(body),
                  .amount = load_in_scene(impulse, angular_impulse, impl_->inputs().scene.unit),
                  .point = point ? std::optional(vector_of(*point)) : std::nullopt});
  });
}

void World::apply_force(const std::string& body, const Vec3& force, const Vec3& torque) {
  impl_->use([&] {
    impl_->queue({.kind = EditKind::kForce,
                  .subject = impl_->body_named(body),
                  .amount = load_in_scene(force, torque, impl_->inputs().scene.unit)});
  });
}

void World::move_to(const std::string& body, const Vec3& position, const std::optional<Quat>& rotation) {
  impl_->use([&] {
    const BodyId id = impl_->body_named(body);
    const Pose pose{vector_of(position), rotation ? rotation_of(*rotation) : impl_->live->keyed_rotation(id)};
    impl_->queue({.kind = EditKind::kMove, .subject = id, .pose = pose});
  });
}

void World::set_motor(const std::string& joint, double value, int motor) {
  impl_->use([&] {
    const std::vector<ShotJoint>& joints = impl_->other_names.joints;
    const std::uint32_t index = std::ranges::find(joints, joint, &ShotJoint::name) - joints.begin();
    if (index == joints.size()) {
      std::vector<std::string_view> known(joints.size());
      std::ranges::transform(joints, known.begin(), [](const ShotJoint& one) { return std::string_view(one.name); });
      const std::string_view nearest = nearest_word(joint, known);
      throw InputError("no joint is named " + in_quotes(joint) +
                       (nearest.empty() ? "" : "; did you mean " + in_quotes(nearest) + "?"));
    }
    const JointDescription& description = impl_->inputs().scene.joints[index];
    Edit edit{.kind = EditKind::kMotor, .subject = index, .freedom = kNone, .amount = {{value, 0, 0}}};
    std::int64_t passed = 0;
    for (std::uint32_t freedom = 0; freedom < description.freedoms.size(); ++freedom) {
      const std::optional<MotorDescription>& own = description.freedoms[freedom].motor;
      if (!own || passed++ != motor) continue;
      edit.freedom = freedom;
      if (own->has_target && is_turn(description, freedom)) edit.amount.linear.x *= kRadiansInDegree;
    }
    impl_->queue(edit);
  });
}

void World::add(const std::string& json) {
  Impl& self = *impl_;
  self.run([&] {
    AddedBody body = build_added_body(json, self.inputs(), self.added);
    self.live->add(body.part);
    self.ids[body.name()] = self.names.size();
    self.names.push_back(body.name());
    self.added.push_back(std::move(body));
    self.shown.reset();
  });
}

void World::remove(const std::string& body) {
  impl_->use([&] { impl_->queue({.kind = EditKind::kRemove, .subject = impl_->body_named(body)}); });
}

void World::place(const std::string& body, const Placing& placing) {
  impl_->use([&] {
    const BodyId id = impl_->body_named(body);
    Pose pose = impl_->live->scene().bodies[id].pose;
    if (placing.position) pose.position = vector_of(*placing.position);
    if (placing.rotation) pose.rotation = rotation_of(*placing.rotation);
    impl_->queue({.kind = EditKind::kPlace,
                  .subject = id,
                  .pose = pose,
                  .amount = {vector_of(placing.velocity), vector_of(placing.angular_velocity)}});
  });
}

}  // namespace kiln::api
