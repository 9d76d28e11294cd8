#include "core/build/bodies/motion.h"

#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

constexpr std::string_view kOnlyKinematic = R"(this is for a keyframed body; give it "type": "kinematic")";

Vec3 start_velocity(const spec::Field<Vec3>& given, const BodyDescription& body) {
  if (*given == Vec3{}) return *given;
  if (body.type == BodyType::kStatic) given.fail("a static body cannot move; for a conveyor, use surface_velocity");
  if (body.asleep) given.fail("a body that is asleep cannot be moving; remove this or asleep");
  return *given;
}

// The angles that a key's rotation was written with, which a quaternion forgets.
std::optional<Vec3> written_degrees(const spec::Keyframe& key) {
  const spec::Rotation& rotation = *key.placement.rotation;
  return rotation.axis.given() ? direction_of(rotation.axis) * *rotation.degrees : rotation.euler_xyz.if_given();
}

bool turns_the_long_way(const spec::Keyframe& from, const spec::Keyframe& to) {
  const auto before = written_degrees(from), after = written_degrees(to);
  return before && after && length(*after - *before) > 180 + 1e-9;
}

}  // namespace

std::vector<Key> keys_of(const std::vector<spec::Keyframe>& given, const Pose& start, BuildContext& context) {
  std::vector<Key> keys;
  bool warned = false;
  for (std::size_t i = 0; i < given.size(); ++i) {
    keys.push_back({context.seconds(given[i].time), pose_of(given[i].placement, i == 0 ? start : keys.back().pose)});
    if (i == 0) continue;
    check_rises(given[i].time, keys[i - 1].time, context.scene.timing);
    if (warned || !turns_the_long_way(given[i - 1], given[i])) continue;
    context.warn(given[i].origin,
                 "this key is over 180 degrees from the last, and the body takes the short way round; add keys "
                 "in between for a longer turn");
    warned = true;
  }
  return keys;
}

ShapeRequest request_for(const BodyDescription& body, const spec::BodySettings& given) {
  if (body.release_time < kInfinity && !given.fracture.given()) return {ShapeUse::kReleased, body.name};
  if (is_ever_dynamic(body)) return {ShapeUse::kDynamic, body.name};
  return {body.type == BodyType::kStatic ? ShapeUse::kStatic : ShapeUse::kKinematic, body.name};
}

void make_jumps_instant(const std::function<Pose(double)>& pose_at, double start, std::vector<Key>& keys) {
  for (std::size_t key = 1; key < keys.size(); ++key) {
    Key &before = keys[key - 1], &after = keys[key];
    if (after.time - before.time > 1e-3 * std::max(1.0, (after.time - start) / 100)) continue;
    const Pose between = pose_at((before.time + after.time) / 2 - start);
    const auto apart = [&](const Pose& pose) {
      return length(pose.position - between.position) + angle_between(pose.rotation, between.rotation);
    };
    // Smooth motion, however fast, is about half-way there in the middle.
    if (apart(before.pose) < 0.1 * apart(after.pose)) before.time = after.time;
  }
}

void set_motion(const spec::BodySettings& given, const Timing& timing, BodyDescription& body) {
  body.asleep = *given.asleep && body.type == BodyType::kDynamic;
  body.velocity = start_velocity(given.velocity, body);
  body.angular_velocity = start_velocity(given.angular_velocity, body);
  body.surface_velocity = *given.surface_velocity;

  if (body.type != BodyType::kKinematic) forbid(kOnlyKinematic, given.interpolation, given.release_time);
  body.interpolation = *given.interpolation;
  body.release_time = seconds_of(given.release_time, timing);

  body.appear_time = seconds_of(given.appear_time, timing);
  body.vanish_time = seconds_of(given.vanish_time, timing);
  if (body.vanish_time <= body.appear_time)
    given.vanish_time.fail("it must be later than appear_time, which is " + number_text(body.appear_time));
  body.wake_time = seconds_of(given.wake_time, timing);
  if (!is_ever_dynamic(body)) forbid("only a dynamic body can wake", given.wake_time);
}

void key_steady_motion(BodyDescription& body, const Timing& timing, const spec::Origin& place) {
  const Twist velocity{body.velocity, body.angular_velocity};
  if (body.type != BodyType::kKinematic || velocity == Twist{}) return;
  if (!body.keys.empty()) place.fail("a kinematic body that has keys moves only by them; remove its velocity");
  // Between keys the pivot moves in a straight line, which is exact only if the body turns about it.
  const Vec3 arm = rotate(body.pose.rotation, body.centre_of_mass.value_or(Vec3{}));
  const double most_turn =
      cross(velocity.angular, arm) == Vec3{} ? 1 : 0.02;  // rad; the latter is off by 5e-5 of the arm
  const double span = 1 / std::max(1.0, length(velocity.angular) / most_turn);
  const double count = std::ceil(sample_time(timing, sample_count(timing) - 1).simulation_time / span) + 2;
  if (count > kMostKeys / 10.0) place.fail("it turns too often in this shot; lower its angular_velocity");
  for (int key = 0; key <= count; ++key) {
    const double time = key * span;
    const Quat turn = from_rotation_vector(velocity.angular * time);
    body.keys.push_back(
        {body.appear_time + time,
         {body.pose.position + (velocity.linear * time + (arm - rotate(turn, arm))), turn * body.pose.rotation}});
  }
  body.interpolation = KeyInterpolation::kLinear;
  body.velocity = body.angular_velocity = {};
}

void move_by(const Pose& frame, BodyDescription& body) {
  if (frame == Pose{}) return;
  body.pose = frame * body.pose;
  for (Key& key : body.keys) key.pose = frame * key.pose;
}

void set_keys(const spec::Field<std::vector<spec::Keyframe>>& given, BodyDescription& body, BuildContext& context) {
  if (body.type != BodyType::kKinematic) return forbid(kOnlyKinematic, given);
  body.keys = keys_of(*given, body.pose, context);
  body.pose = keyed_motion(body, BodyInertia{}, 0, Side::kAfter).pose;
}

}  // namespace kiln
