#include "core/run/direct/replay.h"

#include <map>

#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

constexpr double kSameTime = 1e-9;  // s

// A body's path between two samples.
class Stretch {
 public:
  Stretch(const BodySample& from, const BodySample& to, double seconds, const Vec3& centre, const Vec3& gravity)
      : from_(from), to_(to), seconds_(seconds), centre_(centre) {
    constexpr double kDoubt = 0.2;  // of the fall: air and fields bend a flight a little
    const Vec3 fall = gravity * seconds;
    is_flight_ = length(to.velocity - from.velocity - fall) <= kDoubt * length(fall);
    // Its spin tells the whole turns that two poses cannot.
    if (is_flight_) spin_ = (from.angular_velocity + to.angular_velocity) * (seconds / 2);
    rest_ = to_rotation_vector(to.pose.rotation * conjugate(from_rotation_vector(spin_) * from.pose.rotation));
  }

  // A parabola in flight, and otherwise a line, which never dips into a floor.
  Pose at(double share) const {
    const Vec3 first = to_parent(from_.pose, centre_), last = to_parent(to_.pose, centre_);
    Vec3 centre = first + (last - first) * share;
    if (is_flight_) centre += (from_.velocity - to_.velocity) * (seconds_ * share * (1 - share) / 2);
    const Quat rotation =
        from_rotation_vector(rest_ * share) * from_rotation_vector(spin_ * share) * from_.pose.rotation;
    return {centre - rotate(rotation, centre_), rotation};
  }

  // Into how many straight parts it must be cut, to stay within `error`.
  int parts(double error) const {
    constexpr double kLargestTurn = 0.8, kMostParts = 16;
    const double bow = length(at(0.5).position - (from_.pose.position + to_.pose.position) / 2);
    const double wanted = std::max(std::sqrt(bow / error), length(spin_) / kLargestTurn);
    return static_cast<int>(std::clamp(std::ceil(wanted), 1.0, kMostParts));
  }

 private:
  BodySample from_, to_;
  double seconds_;
  Vec3 centre_, spin_, rest_;
  bool is_flight_ = false;
};

// A released body keeps the velocity of its last two keys.
void end_keys_at(double time, const Take& take, const ReplayedBody& track, const SceneDescription& scene,
                 std::vector<Key>& keys) {
  constexpr double kLastStretch = 1e-5;  // s
  const std::size_t next = std::ranges::lower_bound(take.times, time - kSameTime) - take.times.begin();
  if (next == 0 || next == take.times.size()) return;
  const double start = take.times[next - 1], seconds = take.times[next] - start;
  const BodySample& sample = track.at(next);
  const Vec3& centre = track.as_baked.centre_of_mass;
  const Stretch stretch(track.at(next - 1), sample, seconds, centre, scene.gravity);
  Key earlier{time - kLastStretch, stretch.at((time - kLastStretch - start) / seconds)};
  Key last{time, stretch.at((time - start) / seconds)};
  if (take.times[next] < time + kSameTime) {
    last.pose = sample.pose;
    earlier.pose.rotation = from_rotation_vector(sample.angular_velocity * -kLastStretch) * sample.pose.rotation;
    earlier.pose.position =
        to_parent(sample.pose, centre) - sample.velocity * kLastStretch - rotate(earlier.pose.rotation, centre);
  }
  std::erase_if(keys, [&](const Key& key) { return key.time >= earlier.time; });
  keys.insert(keys.end(), {earlier, last});
}

std::vector<Key> keys_of(const Take& take, const ReplayedBody& track, const SceneDescription& scene) {
  constexpr double kErrorShare = 0.01;
  const BodyDescription& body = scene.bodies[track.body];
  const double error = kErrorShare * length(bounds_of(scene.shapes[body.shape]).size()) / 2;
  std::vector<Key> keys{{take.times[0], track.at(0).pose}};
  const auto add = [&](double time, const Pose& pose) {
    if (time > keys.back().time) keys.push_back({time, pose});
  };
  for (const auto& [sample, to] : std::span(track.changes).subspan(1)) {
    // An absent body holds the pose that it comes or goes with.
    const BodySample& from = track.at(sample - 1);
    const double start = std::max(take.times[sample - 1], from.present ? 0 : body.appear_time);
    const double end = std::min(take.times[sample], to.present ? kInfinity : body.vanish_time);
    add(start, from.pose);
    const Stretch stretch(from, to, end - start, track.as_baked.centre_of_mass, scene.gravity);
    const int parts = from.present && to.present ? stretch.parts(error) : 1;
    for (int k = 1; k < parts; ++k) add(start + (end - start) * k / parts, stretch.at(static_cast<double>(k) / parts));
    add(end, to.pose);
  }
  if (track.until < kInfinity) end_keys_at(track.until, take, track, scene, keys);
  return keys;
}

void follow_tracks(const Take& take, SceneDescription& scene) {
  std::map<BodyId, double> entries, exits;
  for (const Event& event : take.events) {
    if (event.kind == EventKind::kAppear) entries[event.a] = event.time;
    if (event.kind == EventKind::kVanish || event.kind == EventKind::kLeftBounds) exits[event.a] = event.time;
  }
  for (const ReplayedBody& track : take.tracks) {
    BodyDescription& body = scene.bodies[track.body];
    const bool starts_absent = !track.at(0).present;
    if (!starts_absent) body.appear_time = std::min(body.appear_time, take.times[0]);
    if (entries.contains(track.body)) body.appear_time = entries[track.body];
    if (track.until == kInfinity) body.vanish_time = kInfinity;
    if (exits.contains(track.body) && exits[track.body] < track.until) body.vanish_time = exits[track.body];
    if (starts_absent && !entries.contains(track.body) && body.appear_time <= take.times[0]) body.vanish_time = 0;
    body.keys = keys_of(take, track, scene);
    body.type = BodyType::kKinematic;
    body.interpolation = KeyInterpolation::kLinear;
    body.release_time = track.until;
    body.pose = body.keys[0].pose;
    body.velocity = body.angular_velocity = {};
    body.asleep = false;
  }
}

// Those between bodies that are never simulated, and those that broke in the take before either end is.
void drop_idle_ties(const Take& take, SceneDescription& scene, StoredState& start) {
  const auto simulated_from = [&](BodyId id) {
    return id == kNone ? kInfinity : scene.bodies[id].type == BodyType::kDynamic ? 0 : scene.bodies[id].release_time;
  };
  const auto matters_from = [&](const auto& tie) { return std::min(simulated_from(tie.a), simulated_from(tie.b)); };
  std::map<std::pair<BodyId, BodyId>, double> broken_at;
  for (const Event& event : take.events) {
    if (event.kind == EventKind::kBreak) broken_at[std::minmax(event.a, event.b)] = event.time;
  }
  std::vector<JointDescription> kept;
  std::vector<std::uint32_t> new_indices;
  for (JointDescription& joint : scene.joints) {
    const auto broken = broken_at.find(std::minmax(joint.a, joint.b));
    const bool is_idle = matters_from(joint) >= (broken != broken_at.end() ? broken->second + kSameTime : kInfinity);
    new_indices.push_back(is_idle ? kNone : kept.size());
    if (!is_idle) kept.push_back(std::move(joint));
  }
  scene.joints = std::move(kept);
  std::erase_if(scene.springs, [&](const SpringDescription& spring) { return matters_from(spring) == kInfinity; });
  for (StoredJoint& stored : start.joints) stored.joint = new_indices[stored.joint];
  std::erase_if(start.joints, [](const StoredJoint& stored) { return stored.joint == kNone; });
}

}  // namespace

void follow_take(Take& take, SceneDescription& scene, StoredState& start) {
  follow_tracks(take, scene);
  drop_idle_ties(take, scene, start);

  std::vector<double> until(scene.bodies.size(), -kInfinity);  // of those that are replayed
  for (const ReplayedBody& track : take.tracks) until[track.body] = track.until;
  const auto is_replayed = [&](BodyId id, double time) { return id != kNone && time < until[id]; };
  std::erase_if(start.bodies, [&](const StoredBody& stored) { return is_replayed(stored.body, 0); });
  std::erase_if(start.contacts,
                [&](const StoredContact& stored) { return is_replayed(stored.a, 0) || is_replayed(stored.b, 0); });
  std::erase_if(take.events, [&](const Event& event) {
    const auto is_simulated = [&](BodyId id) {
      return id != kNone && !is_replayed(id, event.time) && is_ever_dynamic(scene.bodies[id]);
    };
    const bool is_own = event.kind == EventKind::kImpact || event.kind == EventKind::kBreak ||
                        event.kind == EventKind::kSleep || event.kind == EventKind::kWake;
    const bool has_replayed = is_replayed(event.a, event.time) || is_replayed(event.b, event.time);
    return !is_own || !has_replayed || is_simulated(event.a) || is_simulated(event.b);
  });
}

void show_take(const Take& take, Shot& shot) {
  for (const ReplayedBody& track : take.tracks) {
    ShotBody& body = shot.bodies[track.body];
    body.type = track.as_baked.type;
    body.mass = track.as_baked.mass;
    body.centre_of_mass = track.as_baked.centre_of_mass;
  }
}

void show_take(const Take& take, Frame& frame) {
  const double time = frame.when.simulation_time;
  const std::size_t sample = std::ranges::upper_bound(take.times, time + kSameTime) - take.times.begin();
  if (sample == 0) return;
  const bool is_sampled = take.times[sample - 1] > time - kSameTime;
  for (const ReplayedBody& track : take.tracks) {
    if (time > track.until + kSameTime) continue;
    const BodySample& last = track.at(sample - 1);
    if (is_sampled || last == track.at(sample)) {
      frame.bodies[track.body] = last;
    } else {
      frame.bodies[track.body].asleep = false;
    }
  }
}

}  // namespace kiln
