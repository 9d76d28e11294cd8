// Building, editing and stepping a live world. Its queries and its saving have files of their own.
#include "core/run/live/live_world.h"

#include <utility>

#include "core/run/direct/direct.h"
#include "core/run/live/editing.h"
#include "core/run/saved_run.h"
#include "core/scene/particles.h"
#include "core/scene/value_order.h"

namespace kiln {
namespace {

void choose_as_parent(BodyId body, BodyId parent, SceneDescription& scene) {
  const auto has_parent = [&](const std::optional<std::vector<BodyId>>& chosen) {
    return chosen && std::ranges::binary_search(*chosen, parent);
  };
  for (ForceDescription& force : scene.forces) {
    if (has_parent(force.bodies)) force.bodies->push_back(body);
  }
  const std::size_t known = scene.passing_pairs.size();
  for (std::size_t i = 0; i < known; ++i) {
    const auto [a, b] = scene.passing_pairs[i];
    if (a == parent || b == parent) scene.passing_pairs.push_back({a == parent ? b : a, body});
  }
  if (scene.passing_pairs.size() > known) std::ranges::sort(scene.passing_pairs);
  if (!scene.particles) return;
  auto particles = std::make_shared<ParticleScene>(*scene.particles);
  for (ParticleSystemDescription& system : particles->systems) {
    if (has_parent(system.emitter.bodies)) system.emitter.bodies->push_back(body);
  }
  scene.particles = std::move(particles);
}

}  // namespace

void append_latent_body(const SceneDescription& part, SceneDescription& scene, BodyId parent) {
  BodyDescription body = part.bodies.front();
  const auto take_shape = [&](std::uint32_t& shape) {
    if (shape == kNone) return;
    scene.shapes.push_back(part.shapes[shape]);
    shape = scene.shapes.size() - 1;
  };
  take_shape(body.shape);
  take_shape(body.display);
  // One of the scene's own keeps its pairs of materials.
  const Material& material = part.materials[body.material];
  const auto is_same = [&](const Material& known) {
    return known.name == material.name && !ValueOrder()(known, material) && !ValueOrder()(material, known);
  };
  body.material = std::ranges::find_if(scene.materials, is_same) - scene.materials.begin();
  if (body.material == scene.materials.size()) scene.materials.push_back(material);
  body.appear_time = kInfinity;
  scene.bodies.push_back(std::move(body));
  if (parent != kNone) choose_as_parent(scene.bodies.size() - 1, parent, scene);
}

LiveWorld::LiveWorld(SceneDescription scene, RunOptions options, bool records)
    : named_(std::move(scene)),
      own_bodies_(named_.bodies.size()),
      own_shapes_(named_.shapes.size()),
      own_materials_(named_.materials.size()),
      options_(std::move(options)) {
  rebuild(false);
  direct(*ordered_, options_, *run_);
  options_.on_search = nullptr;
  if (records) log_.emplace();
}

// A model is constant, so more bodies take a new one. It takes over the colliders, which are most of its cost.
void LiveWorld::rebuild(bool keeps_state) {
  const std::string saved = keeps_state ? save_run(*run_) : std::string();
  std::vector<Collider> colliders;
  Script script;
  if (run_) {
    colliders = run_->model().take_colliders(keeps_state ? run_->model().bodies.size() : own_bodies_);
    script = run_->script();
  }
  run_.reset();
  ordered_ = std::make_unique<OrderedScene>(named_);
  ordered_options_ = {.start = ordered_->by_place()(options_.start)};
  run_ = std::make_unique<Run>(ordered_->scene(), ordered_options_, kInfinity, std::move(colliders));
  run_->script() = std::move(script);
  is_stale_ = false;
  if (!keeps_state) return;
  show_keys({});
  restore_run(saved, *run_);
}

Run& LiveWorld::run() {
  if (is_stale_) rebuild(true);
  return *run_;
}

// Gives the run's scene the keys of own_, where it has those of `earlier`.
void LiveWorld::show_keys(const OwnState& earlier) {
  SceneDescription& scene = ordered_->scene();
  const SceneOrder& order = ordered_->by_name();
  for (const auto& [body, keys] : earlier.keys) {
    const BodyDescription& given = named_.bodies[order.bodies(body)];
    scene.bodies[body].keys = given.keys;
    scene.bodies[body].interpolation = given.interpolation;
  }
  for (const auto& [at, keys] : earlier.motor_keys)
    scene.joints[at.first].freedoms[at.second] = named_.joints[order.joints(at.first)].freedoms[at.second];
  for (const auto& [body, keys] : own_.keys) {
    scene.bodies[body].keys = keys;
    scene.bodies[body].interpolation = KeyInterpolation::kLinear;
  }
  for (const auto& [at, keys] : own_.motor_keys) {
    MotorDescription& motor = scene.joints[at.first].freedoms[at.second].motor.value();
    motor.keys = keys;
    motor.eased = false;
  }
}

void LiveWorld::set_added(std::span<const SceneDescription* const> parts) {
  named_.bodies.resize(own_bodies_);
  named_.shapes.resize(own_shapes_);
  named_.materials.resize(own_materials_);
  for (const SceneDescription* part : parts) append_latent_body(*part, named_);
  own_ = {};
  rebuild(false);
}

void LiveWorld::add(const SceneDescription& part, BodyId parent) {
  append_latent_body(part, named_, parent);
  is_stale_ = true;
  if (!view_.empty()) view_.emplace_back();
  const BodyDescription& body = named_.bodies.back();
  queue({.kind = EditKind::kPlace,
         .subject = static_cast<BodyId>(named_.bodies.size() - 1),
         .pose = body.pose,
         .amount = {body.velocity, body.angular_velocity}});
}

void LiveWorld::queue(Edit edit) {
  edit.subject = edit.kind == EditKind::kMotor ? ordered_->by_place().joints(edit.subject) : own_id(edit.subject);
  if (edit.kind == EditKind::kCrack) edit.freedom = own_id(edit.freedom);
  own_.queued.push_back(edit);
  if (!view_.empty()) show_queued(edit);
}

Quat LiveWorld::keyed_rotation(BodyId body) const {
  const BodyId own = own_id(body);
  for (auto edit = own_.queued.rbegin(); edit != own_.queued.rend(); ++edit) {
    if (edit->kind == EditKind::kPlace && edit->subject == own) return edit->pose.rotation;
  }
  return keyed_motion(ordered_->scene().bodies[own], {}, run_->state().time, Side::kAfter).pose.rotation;
}

void LiveWorld::take_step(std::span<const Edit> edits, bool is_first, const Filter& filter) {
  Run& now = *run_;
  own_.passes.clear();
  const ContactFilter ask = [&](const State& state, PairId pair) {
    const std::vector<Contact>& contacts = state.pairs[pair].current().contacts;
    const auto [a, b] = state.broad_phase.bodies_of(pair);
    // Two that are about to swing together may have no contact yet.
    const Contact coming{.normal = normalized_or(state.placements[b].position - state.placements[a].position, kUnitY),
                         .gap = state.pairs[pair].near->scale.search_distance};
    const Contact& nearest = contacts.empty() ? coming : *std::ranges::min_element(contacts, {}, &Contact::gap);
    if (filter(contact_of(state, pair, nearest))) return true;
    own_.passes.push_back({a, b});
    return false;
  };
  now.set_contact_filter(filter ? ask : ContactFilter());
  now.edit = [&](std::int64_t /*step*/, State& state, StepLog& log) {
    if (is_first) place_and_remove(edits, now.model(), state, log);
    apply_loads(edits, is_first, state, now.model());
  };
  now.step();
  for (const Event& event : now.monitor().take_events()) own_.events.push_back(ordered_->named_event(event));
  note_step(edits, is_first);
  ++own_.steps;
}

void LiveWorld::step(std::int64_t count, const Filter& filter, const std::function<bool()>& goes_on) {
  if (count == 0) return;
  const Model& model = run().model();
  SceneDescription& scene = ordered_->scene();
  std::vector<Edit> edits = std::exchange(own_.queued, {});
  for (Edit& edit : edits) edit.steps = count;
  rekey(edits, own_.steps, model, scene);
  for (const Edit& edit : edits) {
    if (edit.kind == EditKind::kMotor) {
      own_.motor_keys[{edit.subject, edit.freedom}] = scene.joints[edit.subject].freedoms[edit.freedom].motor->keys;
    } else if (edit.kind == EditKind::kMove || edit.kind == EditKind::kPlace) {
      const BodyDescription& body = scene.bodies[edit.subject];
      if (body.type == BodyType::kKinematic) own_.keys[edit.subject] = body.keys;
    }
  }
  view_.clear();
  own_.events.clear();
  for (std::int64_t taken = 0; taken < count; ++taken) {
    take_step(edits, taken == 0, filter);
    if (!goes_on()) break;
  }
}

}  // namespace kiln
