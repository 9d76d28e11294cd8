#include "core/world/cued_step.h"

namespace kiln {
namespace {

// A margin is widened to this many times what was needed, so that the next attempt is likely to be the last.
constexpr double kSpanHeadroom = 1.5;

bool is_inner(const Island& island, double time) {
  return island.start + island.model->instant() < time && time < island.end - island.model->instant();
}

// Of a body that is in the island, or that the island is near or tied to.
bool is_present_at(const Island& island, BodyId body, double time) {
  if (body == kNone) return true;
  const BodyDescription& description = island.model->scene.bodies[body];
  const double now = time + island.model->instant();
  return description.appear_time <= now && now < description.vanish_time;
}

// Whether one of the island's bodies still follows its keys.
bool is_keyed_at(const Island& island, BodyId body, double time) {
  const BodyDescription& description = island.model->scene.bodies[body];
  return description.type == BodyType::kKinematic && time + island.model->instant() < description.release_time;
}

// How far a body is from where it was expected to be when the step began.
double off_path(const Island& island, const BodyState& first, const BodyState& body, double time) {
  return length(body.motion.pose.position - first.motion.pose.position - first.expected.linear * (time - island.start));
}

// Moves the island's bodies that have yet to be released, or to enter with their keys.
void follow_keys(Island& island, double from, double to) {
  for (std::size_t n = 0; n < island.size(); ++n) {
    const BodyId id = island.ids[n];
    const BodyDescription& description = island.model->scene.bodies[id];
    const bool waits = is_keyed_at(island, id, from) || !is_present_at(island, id, from);
    if (description.type != BodyType::kKinematic || !waits || description.vanish_time < to) continue;
    BodyState& body = island.bodies[n];
    body.motion = island.model->motion_at(id, to, Side::kBefore);
    body.expected = body.motion.velocity;
  }
}

// Calls visit(node, other) for each body that one of the island's is near or tied to.
template <class Visit>
void for_island_links(const Island& island, const Visit& visit) {
  const auto visit_ends = [&](std::uint32_t node_a, BodyId a, std::uint32_t node_b, BodyId b) {
    if (node_a != kNone && b != kNone) visit(node_a, b);
    if (node_b != kNone) visit(node_b, a);
  };
  for (const IslandPair& pair : island.pairs) visit_ends(pair.node_a, pair.a, pair.node_b, pair.b);
  for (const IslandJoint& joint : island.joints) {
    if (!joint.state.broken) visit_ends(joint.node_a, joint.description->a, joint.node_b, joint.description->b);
  }
  for (const IslandCluster& cluster : island.clusters) {
    for (const std::uint32_t node : cluster.nodes) visit(node, island.ids[cluster.nodes[0]]);
    for (const BodyId anchor : cluster.state.shape->anchors()) visit(cluster.nodes[0], anchor);
  }
  for (std::uint32_t n = 0; n < island.size() && !island.model->scene.springs.empty(); ++n) {
    for (const BodyId other : island.model->free_motion.sprung_to(island.ids[n])) visit(n, other);
  }
}

}  // namespace

void CuedStepper::find_cuts(const InnerCues& cues, const Island& island) {
  const std::vector<BodyDescription>& bodies = island.model->scene.bodies;
  cuts_.clear();
  met_scene_cue_ = false;
  const auto cut_at = [&](double time, bool is_scene_cue = true) {
    if (!is_inner(island, time)) return;
    cuts_.push_back(time);
    met_scene_cue_ = met_scene_cue_ || is_scene_cue;
  };
  const auto cut_at_its_ends = [&](BodyId body) {
    cut_at(bodies[body].appear_time);
    cut_at(bodies[body].vanish_time);
  };
  for (const BodyId body : island.ids) {
    cut_at_its_ends(body);
    cut_at(bodies[body].release_time);
    const double wake_time = cues.wake_time(body);
    cut_at(wake_time, wake_time == bodies[body].wake_time);
  }
  for_island_links(island, [&](std::uint32_t /*node*/, BodyId other) { cut_at_its_ends(other); });
  // Of cuts that are the same moment, the last stays.
  std::ranges::sort(cuts_, std::greater());
  const auto is_same_moment = [&](double a, double b) { return a - b < island.model->instant(); };
  cuts_.erase(std::unique(cuts_.begin(), cuts_.end(), is_same_moment), cuts_.end());
  std::ranges::reverse(cuts_);
  cuts_.push_back(island.end);
}

// A sleeper joins in once its own time has come, something beside it has come or gone, or it is linked to a body that
// is awake.
void CuedStepper::choose_bodies(const InnerCues& cues, const Island& island, double time) {
  const auto is_free = [&](std::uint32_t node) {
    return node != kNone && is_present_at(island, island.ids[node], time) &&
           !is_keyed_at(island, island.ids[node], time);
  };
  const auto awake = static_cast<std::uint32_t>(island.size());  // stands for all that are
  sets_.reset(island.size() + 1);
  for (std::uint32_t n = 0; n < island.size(); ++n) {
    const bool is_due = results_[n].woke_at <= time || cues.wake_time(island.ids[n]) <= time + island.model->instant();
    if (is_free(n) && is_due) sets_.join(n, awake);
  }
  for_island_links(island, [&](std::uint32_t node, BodyId other) {
    if (!is_free(node)) return;
    const std::uint32_t other_node = island.node_of(other);
    if (is_free(other_node)) return sets_.join(node, other_node);
    if (is_present_at(island, other, time) != is_present_at(island, other, island.start)) sets_.join(node, awake);
  });
  span_ids_.clear();
  span_nodes_.assign(island.size(), kNone);
  for (std::uint32_t n = 0; n < island.size(); ++n) {
    if (sets_.root_of(n) != sets_.root_of(awake)) continue;
    span_nodes_[n] = span_ids_.size();
    span_ids_.push_back(island.ids[n]);
    results_[n].woke_at = std::min(results_[n].woke_at, time);
  }
}

void CuedStepper::load_span_pairs(const Island& island) {
  const RigidModel& model = *island.model;
  std::vector<KinematicBody>& kinematic_bodies = span_.kinematic_bodies = island.kinematic_bodies;
  for (KinematicBody& kinematic : kinematic_bodies) kinematic.form_age = span_.start - island.start;
  for (std::size_t n = 0; n < island.size(); ++n) {
    const Motion& motion = island.bodies[n].motion;
    if (is_keyed_at(island, island.ids[n], span_.start))
      kinematic_bodies.push_back({island.ids[n], place_body(model, island.ids[n], motion.pose, motion.velocity), true});
  }
  span_.pairs.clear();
  for (IslandPair pair : island.pairs) {
    for (std::uint32_t* node : {&pair.node_a, &pair.node_b}) *node = *node == kNone ? kNone : span_nodes_[*node];
    if (pair.node_a == pair.node_b || !is_present_at(island, pair.a, span_.start) ||
        !is_present_at(island, pair.b, span_.start))
      continue;
    if (pair.node_a == kNone || pair.node_b == kNone) {
      const BodyId fixed = pair.node_a == kNone ? pair.a : pair.b;
      const auto kinematic = std::ranges::find(kinematic_bodies, fixed, &KinematicBody::body);
      if (kinematic != kinematic_bodies.end()) pair.fixed = &kinematic->placement;
      if (!is_present_at(island, fixed, island.start))
        span_.bodies[std::min(pair.node_a, pair.node_b)].just_placed = true;
    }
    span_.pairs.push_back(pair);
  }
}

void CuedStepper::load_span_joints(const Island& island) {
  span_joints_.clear();
  span_.joints.clear();
  span_.joint_forces.clear();
  for (std::uint32_t j = 0; j < island.joints.size(); ++j) {
    IslandJoint joint = island.joints[j];
    for (std::uint32_t* node : {&joint.node_a, &joint.node_b}) *node = *node == kNone ? kNone : span_nodes_[*node];
    if (joint.state.broken || joint.node_a == joint.node_b ||
        !is_present_at(island, joint.description->a, span_.start) ||
        !is_present_at(island, joint.description->b, span_.start))
      continue;
    const std::span forces = std::span(island.joint_forces).subspan(joint.first, joint.count);
    joint.first = span_.joint_forces.size();
    span_.joint_forces.insert(span_.joint_forces.end(), forces.begin(), forces.end());
    span_.joints.push_back(joint);
    span_joints_.push_back(j);
  }
  span_.joint_blocks.resize(span_.joint_forces.size());
}

void CuedStepper::load_span(const Island& island, double from, double to) {
  span_.model = island.model;
  span_.nudges = island.nudges;
  span_.ids = span_ids_;
  span_.time = span_.start = from;
  span_.end = to;
  span_.bodies = island.bodies.only(span_ids_);
  first_deviations_.clear();
  span_.implicit_retries.clear();
  span_.loads.clear();
  span_.reactions = island.reactions;
  for (std::size_t n = 0; n < island.size(); ++n) {
    if (span_nodes_[n] == kNone) continue;
    BodyState& body = span_.bodies[span_nodes_[n]];
    first_deviations_.push_back(off_path(island, first_bodies_[n], body, from));
    body.speculative_margin = first_bodies_[n].speculative_margin;
    body.stillness.still_for = 0;  // so that it does not fall asleep just before its cue
    span_.implicit_retries.push_back(island.implicit_retries[n]);
    if (!island.loads.empty()) span_.loads.push_back(island.loads[n]);
  }
  load_span_pairs(island);
  load_span_joints(island);
  clusters_.load(
      island, [&](BodyId body) { return is_present_at(island, body, from); }, span_);
  span_.collide(WarmStart::kFromNow);
}

void CuedStepper::store_span(const IslandStepper& stepper, Island& island) {
  const RigidModel& model = *island.model;
  for (std::size_t n = 0; n < island.size(); ++n) {
    const std::uint32_t node = span_nodes_[n];
    if (node == kNone) continue;
    // A span watches only its own path, but neighbours were looked for along that of the whole step.
    const BodyState& first = first_bodies_[n];
    const double deviation = std::max(first_deviations_[node], off_path(island, first, island.bodies[n], span_.end));
    const double own_need = stepper.margins().needed_margin()[node];
    Result& result = results_[n];
    if (own_need > 0 || deviation > first.speculative_margin + model.sag())
      result.needed_margin = std::max({result.needed_margin, own_need, kSpanHeadroom * deviation});
    result.knew_neighbours = result.knew_neighbours && own_need == 0;
    island.implicit_retries[n] = span_.implicit_retries[node];
  }
  for (std::size_t j = 0; j < span_.joints.size(); ++j) {
    const IslandJoint& stepped = span_.joints[j];
    IslandJoint& joint = island.joints[span_joints_[j]];
    joint.state = stepped.state;
    std::copy_n(&span_.joint_forces[stepped.first], joint.count, &island.joint_forces[joint.first]);
  }
  clusters_.store(span_, island);
  for (std::size_t r = 0; r < island.reactions.size(); ++r) {
    SupportReaction& sum = island.reactions[r];
    sum.impulse = sum.impulse + span_.reactions[r].impulse;
    sum.of_impacts = sum.of_impacts + span_.reactions[r].of_impacts;
  }
  island.touched = island.touched || span_.touched;
  island.log.add(span_.log);
}

bool CuedStepper::step(const InnerCues& cues, Island& island, IslandStepper& stepper,
                       const IslandStepOptions& options) {
  find_cuts(cues, island);
  if (cuts_.size() == 1) return false;
  island.bodies.copy_to(first_bodies_);
  results_.assign(island.size(), {});
  island.time = island.start;
  island.touched = false;
  island.log = {};
  if (options.collide_first) island.collide(WarmStart::kFromLastStep);
  clusters_.begin(island);

  IslandStepOptions span_options{.snapshot = options.snapshot, .rough_snapshot = options.rough_snapshot};
  double from = island.start;
  for (const double to : cuts_) {
    choose_bodies(cues, island, from);
    if (!span_ids_.empty()) {
      load_span(island, from, to);
      stepper.step(span_, span_options);
      store_span(stepper, island);
    }
    follow_keys(island, from, to);
    span_options = {};
    from = to;
  }
  for (std::size_t n = 0; n < island.size(); ++n) {
    if (results_[n].woke_at == kInfinity) island.bodies[n].role = Role::kAsleep;
  }
  return true;
}

}  // namespace kiln
