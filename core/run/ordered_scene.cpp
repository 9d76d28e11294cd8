#include "core/run/ordered_scene.h"

#include <numeric>

#include "core/base/random.h"
#include "core/scene/deformables.h"
#include "core/scene/particles.h"
#include "core/scene/place_order.h"
#include "core/scene/value_order.h"
#include "core/world/world.h"

namespace kiln {
namespace {

std::vector<std::uint32_t> indices_below(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

template <class Item, class KeyOf>
Renumbering order_of(const std::vector<Item>& items, const KeyOf& key_of) {
  std::vector<std::uint32_t> order = indices_below(items.size());
  std::ranges::stable_sort(order, ValueOrder(), [&](std::uint32_t index) { return key_of(items[index]); });
  return Renumbering(std::move(order));
}

// By body: a hash of the joints, springs and forces that name it, which is all that tells twins in one place apart.
std::vector<std::uint64_t> marks_of(const SceneDescription& scene) {
  std::vector<std::uint64_t> marks(scene.bodies.size());
  std::uint64_t use = 0;
  const auto mark = [&](BodyId body) {
    if (body != kNone) marks[body] = scramble(marks[body] ^ use);
  };
  const auto mark_ends = [&](const auto& tie) {
    for (const BodyId end : {tie.a, tie.b}) {
      ++use;
      mark(end);
    }
  };
  for (const JointDescription& joint : scene.joints) {
    if (joint.type != JointType::kGlue) mark_ends(joint);
  }
  std::ranges::for_each(scene.springs, mark_ends);
  for (const ForceDescription& force : scene.forces) {
    ++use;
    if (force.bodies) std::ranges::for_each(*force.bodies, mark);
  }
  return marks;
}

void renumber_ends(const Renumbering& bodies, auto& link) {
  link.a = bodies(link.a);
  link.b = bodies(link.b);
}

// A pair is reported with the first of its bodies as a.
void renumber_pair(const Renumbering& bodies, auto& pair) {
  renumber_ends(bodies, pair);
  if (pair.b < pair.a) std::swap(pair.a, pair.b);
}

void renumber_forces(const Renumbering& bodies, std::vector<ForceDescription>& forces) {
  for (ForceDescription& force : forces) {
    if (force.bodies) force.bodies = bodies.sorted(std::move(*force.bodies));
    if (auto* attractor = std::get_if<Attractor>(&force.effect)) attractor->carrier = bodies(attractor->carrier);
  }
  std::ranges::stable_sort(forces, ValueOrder());
}

ParticleScene renumbered(const Renumbering& bodies, ParticleScene scene) {
  for (ParticleSystemDescription& system : scene.systems) {
    EmitterDescription& emitter = system.emitter;
    emitter.carrier = bodies(emitter.carrier);
    if (emitter.bodies) emitter.bodies = bodies.sorted(std::move(*emitter.bodies));
  }
  return scene;
}

DeformableScene renumbered(const SceneOrder& order, const DeformableScene& named) {
  DeformableScene scene{order.deformables.arranged(named.items)};
  for (DeformableDescription& item : scene.items) {
    for (Pin& pin : item.pins) {
      for_each_carrier(pin, [&](BodyId& body) { body = order.bodies(body); });
      if (auto* stitches = std::get_if<Stitches>(&pin.goals)) stitches->item = order.deformables(stitches->item);
    }
  }
  return scene;
}

// Events of one kind at one moment are listed by name.
void sort_simultaneous(std::vector<Event>& events) {
  for (auto first = events.begin(); first != events.end();) {
    const auto differs = [&](const Event& event) { return event.time != first->time || event.kind != first->kind; };
    const auto last = std::find_if(first, events.end(), differs);
    std::ranges::stable_sort(first, last, {}, [](const Event& event) {
      return std::tuple(event.a, event.deformable_a, event.b, event.deformable_b);
    });
    first = last;
  }
}

FrameForces named_forces(const SceneOrder& order, FrameForces forces) {
  const auto name_and_sort = [&](auto& links) {
    for (auto& link : links) renumber_ends(order.bodies, link);
    std::ranges::stable_sort(links, {}, [](const auto& link) { return std::pair(link.a, link.b); });
  };
  name_and_sort(forces.contacts);
  name_and_sort(forces.bonds);
  const std::vector<JointAnchors> anchors = forces.anchors;
  for (std::uint32_t j = 0; j < anchors.size(); ++j) forces.anchors[order.joints(j)] = anchors[j];
  return forces;
}

}  // namespace

Renumbering::Renumbering(std::vector<std::uint32_t> old_indices)
    : old_indices_(std::move(old_indices)), new_indices_(old_indices_.size()) {
  for (std::uint32_t index = 0; index < old_indices_.size(); ++index) new_indices_[old_indices_[index]] = index;
}

std::vector<std::uint32_t> Renumbering::sorted(std::vector<std::uint32_t> indices) const {
  for (std::uint32_t& index : indices) index = new_indices_[index];
  std::ranges::sort(indices);
  return indices;
}

StoredState SceneOrder::operator()(StoredState state) const {
  for (StoredBody& stored : state.bodies) stored.body = bodies(stored.body);
  for (StoredContact& stored : state.contacts) renumber_ends(bodies, stored);
  for (StoredJoint& stored : state.joints) stored.joint = joints(stored.joint);
  for (StoredDeformable& stored : state.deformables) stored.item = deformables(stored.item);
  std::ranges::sort(state.bodies, {}, &StoredBody::body);
  std::ranges::stable_sort(state.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
  std::ranges::sort(state.joints, {}, &StoredJoint::joint);
  std::ranges::sort(state.deformables, {}, &StoredDeformable::item);
  return state;
}

Steering SceneOrder::operator()(Steering steering) const {
  for (Nudge& nudge : steering.nudges) {
    nudge.body = bodies(nudge.body);
    nudge.other = bodies(nudge.other);
  }
  return steering;
}

Report SceneOrder::operator()(Report report) const {
  report.steering = (*this)(std::move(report.steering));
  for (Extreme* extreme : {&report.deepest_overlap, &report.largest_energy_rise, &report.worst_residual})
    renumber_pair(bodies, *extreme);
  for (OverTolerance& frame : report.over_tolerance) renumber_pair(bodies, frame.worst);
  for (Warning& warning : report.warnings) renumber_pair(bodies, warning);
  for (StartOverlap& overlap : report.start_overlaps) renumber_pair(bodies, overlap);
  std::ranges::stable_sort(report.start_overlaps, {}, [](const StartOverlap& o) { return std::pair(o.a, o.b); });
  return report;
}

OrderedScene::OrderedScene(const SceneDescription& named) : scene_(named) {
  std::vector<BodyId> order = indices_below(named.bodies.size());
  // Latent bodies stay last, so that adding one moves no other.
  const std::size_t sorted = std::ranges::find_if(named.bodies, is_latent) - named.bodies.begin();
  sort_by_place(named, std::span(order).first(sorted), marks_of(named));
  const Renumbering& bodies = by_place_.bodies = Renumbering(std::move(order));
  for (BodyId id = 0; id < named.bodies.size(); ++id) scene_.bodies[id] = named.bodies[bodies.back(id)];
  scene_.provenance.reset();
  scene_.characters.reset();
  for (auto& pair : scene_.passing_pairs) {
    for (BodyId& id : pair) id = bodies(id);
    std::ranges::sort(pair);
  }
  std::ranges::sort(scene_.passing_pairs);
  for (Trigger& trigger : scene_.triggers) trigger.body = bodies(trigger.body);
  std::ranges::sort(scene_.triggers, {}, &Trigger::body);

  for (JointDescription& joint : scene_.joints) renumber_ends(bodies, joint);
  by_place_.joints = order_of(scene_.joints, [](const JointDescription& joint) {
    return std::tuple(joint.type == JointType::kGlue, std::min(joint.a, joint.b), std::max(joint.a, joint.b), &joint);
  });
  scene_.joints = by_place_.joints.arranged(scene_.joints);
  for (SpringDescription& spring : scene_.springs) renumber_ends(bodies, spring);
  std::ranges::stable_sort(scene_.springs, ValueOrder());
  renumber_forces(bodies, scene_.forces);

  if (named.particles) scene_.particles = std::make_shared<const ParticleScene>(renumbered(bodies, *named.particles));
  if (named.deformables) {
    by_place_.deformables = order_of(named.deformables->items, [&](const DeformableDescription& item) {
      return std::tuple(place_key(item.points.front(), named.up), &item.points, &item.form);
    });
    scene_.deformables = std::make_shared<const DeformableScene>(renumbered(by_place_, *named.deformables));
  }
  by_name_ = {bodies.inverse(), by_place_.joints.inverse(), by_place_.deformables.inverse()};
}

// A joint and a trigger have their own a and b, but an impact and a bond are told from the first of their bodies.
Event OrderedScene::named_event(Event event) const {
  renumber_ends(by_name_.bodies, event);
  event.joint = by_name_.joints(event.joint);
  event.deformable_a = by_name_.deformables(event.deformable_a);
  event.deformable_b = by_name_.deformables(event.deformable_b);
  const bool is_in_order = event.deformable_a != kNone ? event.deformable_a < event.deformable_b : event.a < event.b;
  if (event.joint != kNone || event.kind >= EventKind::kEnter || is_in_order) return event;
  std::swap(event.a, event.b);
  std::swap(event.deformable_a, event.deformable_b);
  event.normal = Vec3{} - event.normal;  // which makes no -0
  return event;
}

void OrderedScene::show(const Frame& frame, std::span<const BodyId> changed, Frame& named) const {
  named.when = frame.when;
  named.metrics = frame.metrics;
  named.bodies.resize(frame.bodies.size());
  for (const BodyId id : changed) named.bodies[by_name_.bodies(id)] = frame.bodies[id];
  named.joints.resize(frame.joints.size());
  for (std::uint32_t j = 0; j < frame.joints.size(); ++j) named.joints[by_name_.joints(j)] = frame.joints[j];
  named.events.clear();
  for (const Event& event : frame.events) named.events.push_back(named_event(event));
  sort_simultaneous(named.events);
  named.warnings = frame.warnings;
  for (Warning& warning : named.warnings) renumber_pair(by_name_.bodies, warning);
  named.deformables = by_name_.deformables.arranged(frame.deformables);
  if (frame.forces) named.forces = named_forces(by_name_, *frame.forces);
}

}  // namespace kiln
