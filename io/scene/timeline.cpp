#include "io/scene/timeline.h"

#include <map>
#include <utility>

#include "core/liquid/inflow.h"
#include "core/math/rotation_rate.h"
#include "core/particles/particle_system.h"
#include "core/run/ordered_scene.h"
#include "core/scene/accuracy.h"
#include "core/text/text.h"
#include "io/scene/scene_hasher.h"

namespace kiln {
namespace {

// Each `take` moves values that act later from a copy of the scene to the timeline. What it leaves counts from the
// start. A value may be taken only if the engine reads it at no earlier time, not even to choose between two ways.
class TimelineMaker {
 public:
  template <class... Values>
  void add(const std::string& subject, double from, const Values&... values) {
    if (from == kInfinity) return;
    const std::string text = SceneHasher::hash_with_looks(from, values...);
    const auto digest = static_cast<std::int64_t>(std::stoull(text, nullptr, 16));
    tracks_[subject].push_back({std::max(0.0, from), digest});
  }

  SceneTimeline finish() {
    SceneTimeline timeline;
    for (auto& [subject, influences] : tracks_) {
      std::ranges::sort(influences);
      timeline.push_back({subject, std::move(influences)});
    }
    return timeline;
  }

 private:
  std::map<std::string, std::vector<Influence>> tracks_;
};

// What happens between two keys, to the bit: even the sign of a zero reaches the outputs.
enum class KeyStretch : std::uint8_t {
  kMoves,
  kHolds,  // the same however long it lasts
  kRests,  // and the same as if the second key were not there
};

bool has_same_bits(const auto& one, const auto& other) { return bytes_of(one) == bytes_of(other); }

KeyStretch stretch_between(const Key& from, const Key& to) {
  const auto& [position, rotation] = from.pose;
  const Vec3 turn = to_rotation_vector(to.pose.rotation * conjugate(rotation));
  if (from.time == to.time || !has_same_bits(to.pose.position - position, Vec3{}) || !has_same_bits(turn, Vec3{}))
    return KeyStretch::kMoves;
  const bool rests = has_same_bits(Pose{position + Vec3{}, from_rotation_vector(turn) * rotation}, from.pose) &&
                     has_same_bits(angular_velocity_of(turn, turn), Vec3{});
  return rests ? KeyStretch::kRests : KeyStretch::kHolds;
}

// A key shapes the motion from the key before it, and a smooth one the slope at that key, and so one stretch more. The
// first key holds from the start. When a hold ends matters only then. One key is left, since a body with none is
// treated otherwise.
template <class KeyType, class StretchOf>
void take_keys(TimelineMaker& maker, const std::string& subject, std::size_t owner, std::vector<KeyType>& keys,
               bool is_smooth, const StretchOf& stretch_of) {
  KeyStretch last = KeyStretch::kHolds;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    KeyType key = keys[k];
    const KeyStretch own = k == 0 ? KeyStretch::kHolds : stretch_of(keys[k - 1], key);
    double from = k == 0 ? 0 : keys[is_smooth && last == KeyStretch::kMoves ? k - 2 : k - 1].time;
    if (own == KeyStretch::kRests) from = key.time;
    if (own == KeyStretch::kHolds) maker.add(subject, std::exchange(key.time, 0), owner, k);
    maker.add(subject, from, owner, k, key);
    last = own;
  }
  keys.assign(keys.empty() ? 0 : 1, {});
}

void take_poses(TimelineMaker& maker, const std::string& subject, std::size_t owner, auto& keyed) {
  take_keys(maker, subject, owner, keyed.keys, keyed.interpolation == KeyInterpolation::kSmooth, stretch_between);
}

// A body that is ever released has a mass from the start, and one that appears later is absent from the start.
void take_body_times(TimelineMaker& maker, BodyDescription& body, bool is_replayed) {
  const auto take = [&](const char* key, double& time, double left) {
    if (time != left) maker.add("the " + std::string(key) + " of " + in_quotes(body.name), std::exchange(time, left));
  };
  if (body.release_time < kInfinity) take("release_time", body.release_time, -1);
  if (body.appear_time > 0) take("appear_time", body.appear_time, kInfinity);
  take("vanish_time", body.vanish_time, kInfinity);
  take("wake_time", body.wake_time, kInfinity);
  // A replay counts from the start anyway, and has very many keys.
  if (!body.keys.empty() && !is_replayed) take_poses(maker, "the keys of " + in_quotes(body.name), 0, body);
}

void take_joint_times(TimelineMaker& maker, std::size_t index, JointDescription& joint) {
  if (joint.cues.hold_until > 0) maker.add("the hold_until of glue", joint.cues.hold_until, index);
  maker.add("the release of glue", joint.cues.release_time, index);
  joint.cues = joint.cues.frozen();
  for (std::size_t f = 0; f < joint.freedoms.size(); ++f) {
    std::optional<MotorDescription>& motor = joint.freedoms[f].motor;
    if (!motor) continue;
    // The curvature of an eased hold is a zero whose sign changes half way.
    const auto stretch_of = [eased = motor->eased](const MotorKey& from, const MotorKey& to) {
      const bool rests = !eased && has_same_bits(from.value, to.value) && has_same_bits(from.value + 0.0, from.value);
      return rests ? KeyStretch::kRests : KeyStretch::kMoves;
    };
    take_keys(maker, "the motor of " + in_quotes(joint.name), f, motor->keys, false, stretch_of);
  }
}

// Forces are summed in their order, so each counts with its place among those that have started by then.
void take_forces(TimelineMaker& maker, SceneDescription& scene) {
  const std::vector<ForceDescription> forces = std::exchange(scene.forces, {});
  bool has_water = false;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    ForceDescription force = forces[i];
    const std::int64_t place = std::ranges::count_if(
        std::span(forces).first(i), [&](const ForceDescription& other) { return other.start <= force.start; });
    const std::string subject = is_impulsive(force) ? "an impulse or explosion" : "a force";
    const double end = std::exchange(force.end, kInfinity);
    maker.add(subject, force.start, place, force);
    maker.add("the end of " + subject, end, place, force);
    has_water = has_water || std::holds_alternative<Water>(force.effect);
  }
  maker.add("whether there is water", 0, has_water);  // bodies are fitted to float, and fields reach by their sizes
}

// A point that is never released is clamped, and may lie inside a body.
DeformableScene without_times(TimelineMaker& maker, DeformableScene scene) {
  for (DeformableDescription& item : scene.items) {
    const std::string subject = "a pin of " + in_quotes(item.name);
    for (std::size_t p = 0; p < item.pins.size(); ++p) {
      Pin& pin = item.pins[p];
      if (pin.release_time < kInfinity) maker.add(subject, std::exchange(pin.release_time, 0), p);
      take_poses(maker, subject, p, pin);
    }
  }
  return scene;
}

ParticleScene without_times(TimelineMaker& maker, const SceneDescription& whole, ParticleScene scene) {
  for (ParticleSystemDescription& system : scene.systems) {
    const std::string subject = "the emitter of " + in_quotes(system.name);
    EmitterDescription& emitter = system.emitter;
    maker.add(subject, std::exchange(emitter.end, kInfinity));
    maker.add(subject, emitter.start, emitter);
    emitter = {.source = emitter.source, .shape = emitter.shape, .carrier = emitter.carrier};
    // The first step warns of it.
    if (!system.mass && is_aimed_at_by_newtons(whole, system.name))
      maker.add("a force in newtons on " + in_quotes(system.name), 0);
  }
  return scene;
}

// A particle knows its inflow by a number that runs through all the liquids.
LiquidScene without_times(TimelineMaker& maker, LiquidScene scene) {
  std::size_t number = 0;
  for (LiquidDescription& item : scene.liquids) {
    const std::string subject = "an inflow of " + in_quotes(item.name);
    for (LiquidInflow& inflow : item.inflows) {
      const double lead = liquid::Inflow(inflow, scene.spacing, 0).lead();
      const double end = std::exchange(inflow.end, kInfinity);
      maker.add(subject, end - lead, number, end);
      maker.add(subject, inflow.start - lead, number++, inflow);
    }
    item.inflows.clear();
  }
  return scene;
}

template <class Part>
std::shared_ptr<const Part> as_shared_part(Part part) {
  return std::make_shared<const Part>(std::move(part));
}

void add_untimed_parts(TimelineMaker& maker, const SceneDescription& rest) {
  const std::map<const void*, std::string> subjects{
      {&rest.gravity, "gravity"},     {&rest.materials, "the materials"},     {&rest.material_pairs, "the materials"},
      {&rest.shapes, "the shapes"},   {&rest.bodies, "the bodies"},           {&rest.joints, "the joints and glue"},
      {&rest.springs, "the springs"}, {&rest.deformables, "the deformables"}, {&rest.particles, "the particles"},
      {&rest.liquids, "the liquids"}};
  const std::array<const void*, 3> settings{&rest.timing, &rest.solver, &rest.sleep_enabled};
  std::int64_t place = 0;
  for_each_member(rest, [&](const auto& part) {
    const void* const address = &part;
    if (std::ranges::count(settings, address) > 0) return;  // they have their own fingerprint
    const auto named = subjects.find(address);
    maker.add(named != subjects.end() ? named->second : "the whole scene", 0, place++, part);
  });
}

}  // namespace

// It is of the scene as it is simulated, because a later value can decide the order of two parts that are otherwise
// alike. That scene also lacks what only exporters read, such as the digests of imported files.
SceneTimeline timeline_of(const SceneDescription& scene, const RunOptions& options) {
  TimelineMaker maker;
  const OrderedScene ordered(scene);
  SceneDescription rest = ordered.scene();
  std::vector<bool> is_replayed(scene.bodies.size());
  if (options.direction != nullptr) {
    const auto& [targets, takes, log] = *options.direction;
    if (log) maker.add("a scene with a log of inputs", 0, options.fingerprint.inputs);
    if (!targets.empty()) maker.add("a scene with targets", 0, options.fingerprint.inputs);  // a search looks ahead
    if (!takes.empty()) maker.add("the replays", 0, takes);
    for (const Take& take : takes) {
      for (const ReplayedBody& track : take.tracks) is_replayed[ordered.by_place().bodies(track.body)] = true;
    }
  }
  maker.add("the starting state", 0, options.start);

  for (BodyId id = 0; id < rest.bodies.size(); ++id) take_body_times(maker, rest.bodies[id], is_replayed[id]);
  std::vector<std::uint32_t> listed_joints;  // as frames give them
  for (std::uint32_t j = 0; j < rest.joints.size(); ++j) {
    take_joint_times(maker, j, rest.joints[j]);
    listed_joints.push_back(ordered.by_name().joints(j));
  }
  maker.add("the joints and glue", 0, listed_joints);
  take_forces(maker, rest);
  if (rest.deformables) rest.deformables = as_shared_part(without_times(maker, *rest.deformables));
  if (rest.particles) rest.particles = as_shared_part(without_times(maker, scene, *rest.particles));
  if (rest.liquids) rest.liquids = as_shared_part(without_times(maker, *rest.liquids));
  add_untimed_parts(maker, rest);
  return maker.finish();
}

SceneChange first_change(const SceneTimeline& before, const SceneTimeline& after) {
  std::map<std::string_view, std::array<std::span<const Influence>, 2>> tracks;
  for (const TimelineTrack& track : before) tracks[track.subject][0] = track.influences;
  for (const TimelineTrack& track : after) tracks[track.subject][1] = track.influences;
  constexpr std::size_t kMostNamed = 3;
  double first = kInfinity;
  std::vector<std::string_view> subjects;
  for (const auto& [subject, both] : tracks) {
    const auto [one, other] = std::ranges::mismatch(both[0], both[1]);
    double from = kInfinity;
    if (one != both[0].end()) from = one->from;
    if (other != both[1].end()) from = std::min(from, other->from);
    if (from < first) subjects.clear();
    first = std::min(first, from);
    if (from == first && from < kInfinity && subjects.size() < kMostNamed) subjects.push_back(subject);
  }
  return {first, subjects.empty() ? "" : listed(subjects)};
}

// A frame may be simulated up to a step beyond the run, and is observed with the step after that in view. Subsystems
// look as far for a force's end. That is doubled to be safe, and joints difference keys over some microseconds.
double foresight_of(const SceneDescription& scene) {
  return 4 / accuracy_of(scene.solver, scene.timing.fps).step_rate + 1e-4;
}

}  // namespace kiln
