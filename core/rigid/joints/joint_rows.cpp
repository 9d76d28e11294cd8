// Each type of joint, put together from coordinates and parts.
#include "core/rigid/joints/joint_rows.h"

#include "core/rigid/joints/carried_gear.h"
#include "core/rigid/joints/joint_ends.h"
#include "core/rigid/joints/joint_parts.h"
#include "core/rigid/joints/placed_frames.h"

namespace kiln {
namespace {

constexpr Measure kLength = Measure::kLength, kTurn = Measure::kTurn;

bool has_two_anchors(JointType type) {
  return type == JointType::kDistance || type == JointType::kRope || type == JointType::kGear;
}

bool is_pivot(const JointDescription& joint) {
  const auto is_free = [](const Freedom& turns) {
    return turns.friction == 0 && turns.stiffness == 0 && turns.damping == 0;
  };
  return joint.type == JointType::kBall && std::ranges::all_of(joint.freedoms, is_free);
}

Quat frame_with(const Vec3& x, const Vec3& toward_y) {
  const Vec3 across = reject(toward_y, x);
  const Vec3 y = length_squared(across) > 0 ? normalized(across) : perpendicular(x);
  return normalized(to_quat({x, y, cross(x, y)}));
}

// Whether the line between two gears' centres is too near an axis to measure turns from.
bool gears_are_in_line(const JointDescription& joint) {
  const Vec3 line = joint.anchor_b - joint.anchor;
  const double across = std::min(length(cross(line, joint.axis)), length(cross(line, joint.second_axis)));
  return across <= 1e-3 * length(line);
}

class JointBuilder {
 public:
  JointBuilder(const JointDescription& joint, const JointEnds& ends, JointMemory& memory, JointParts parts)
      : joint_(joint), ends_(ends), angles_(memory.angles), friction_torque_(memory.friction_torque), parts_(parts) {}

  void build() {
    switch (joint_.type) {
      case JointType::kBall: ball(); break;
      case JointType::kHinge: hinge(); break;
      case JointType::kSlider: slider(); break;
      case JointType::kUniversal: universal(); break;
      case JointType::kFixed: fixed(); break;
      case JointType::kDistance: distance(); break;
      case JointType::kRope: rope(); break;
      case JointType::kConeTwist: cone_twist(); break;
      case JointType::kSixAxis: six_axis(); break;
      case JointType::kGear: gear(); break;
      case JointType::kGlue: glue(); break;
    }
  }

 private:
  bool has_freedom(std::size_t index) const { return index < joint_.freedoms.size(); }
  bool is_locked(std::size_t index) const { return has_freedom(index) && joint_.freedoms[index].is_locked(); }
  void freedom(std::size_t index, Measure measure, const Coordinate& coordinate) {
    if (has_freedom(index)) parts_.freedom(measure, coordinate, joint_.freedoms[index]);
  }

  void ball() {
    parts_.add(point_lock(ends_));
    if (!has_freedom(0)) return;
    const Freedom& turns = joint_.freedoms[0];
    const Mat3 axes = to_matrix(ends_.frame_b);
    parts_.ball_friction(ends_.spin_a - ends_.spin_b, friction_torque_, turns.friction);
    for (int k = 0; k < 3; ++k) parts_.spring(kTurn, spin_about(ends_, axes.column(k)), 0, turns.damping);
    if (turns.stiffness == 0) return;
    for (const Coordinate& turn : whole_turn(ends_)) parts_.spring(kTurn, turn, turns.stiffness, 0);
  }

  void hinge() {
    parts_.add(point_lock(ends_));
    const Vec3 axle = rotate(ends_.frame_a, kUnitX);
    const Mat3 axes = to_matrix(ends_.frame_b);
    parts_.lock(kTurn, cosine(ends_, axle, axes.z), cosine(ends_, axle, -axes.y));
    if (has_freedom(0)) freedom(0, kTurn, twist_angle(ends_, 0, angles_.x));
  }

  void slider() {
    const Mat3 axes = to_matrix(ends_.frame_b);
    parts_.lock(kLength, gap_along_b(ends_, axes.y), gap_along_b(ends_, axes.z));
    parts_.add(turn_lock(ends_));
    freedom(0, kLength, -gap_along_b(ends_, axes.x));
  }

  void universal() {
    parts_.add(point_lock(ends_));
    const Mat3 a = to_matrix(ends_.frame_a), b = to_matrix(ends_.frame_b);
    parts_.lock(kTurn, cosine(ends_, a.x, -b.y));
    if (!has_freedom(0)) return;
    freedom(0, kTurn, unwound_angle(cosine(ends_, -a.z, b.y), cosine(ends_, a.y, b.y), angles_.x));
    freedom(1, kTurn, unwound_angle(cosine(ends_, a.x, -b.z), cosine(ends_, a.x, b.x), angles_.y));
  }

  void fixed() {
    parts_.add(point_lock(ends_));
    parts_.add(turn_lock(ends_));
  }

  void glue() {
    const Mat3 axes = to_matrix(ends_.frame_a);
    parts_.lock(kLength, gap_along_a(ends_, axes.x), gap_along_a(ends_, axes.y), gap_along_a(ends_, axes.z));
    parts_.add(turn_lock(ends_));
  }

  void distance() { freedom(0, kLength, gap_length(ends_)); }

  // Squares keep the row smooth where a slack rope's ends pass each other. Near the limit, the room is still a length.
  void rope() {
    if (!has_freedom(0)) return;
    const double reach = joint_.freedoms[0].high;
    parts_.limit(kLength, (square(reach) - gap_squared(ends_)) * (0.5 / reach));
  }

  void cone_twist() {
    ball();
    if (has_freedom(1)) freedom(1, kTurn, twist_angle(ends_, 0, angles_.x));
    cone();
  }

  void cone() {
    const double narrowest = std::min(joint_.cone_y, joint_.cone_z);
    if (narrowest == kInfinity) return;
    const auto [about_y, about_z] = swing_angles(ends_, 0);
    const Coordinate y = about_y * (1 / joint_.cone_y), z = about_z * (1 / joint_.cone_z);
    parts_.limit(kTurn, (1 - (y * y + z * z)) * (narrowest / 2));
  }

  // A twist can wind without end and a swing cannot, so the twist is about the axis that differs from the other two.
  int twist_axis() const {
    if (is_locked(4) == is_locked(5)) return 0;
    return is_locked(3) == is_locked(5) ? 1 : 2;
  }

  void six_axis() {
    const Mat3 axes = to_matrix(ends_.frame_b);
    for (int k = 0; k < 3; ++k) freedom(k, kLength, -gap_along_b(ends_, axes.column(k)));
    const int axis = twist_axis();
    freedom(3 + axis, kTurn, twist_angle(ends_, axis, angles_.x));
    const std::array swings = swing_angles(ends_, axis);
    for (int k = 0; k < 2; ++k) freedom(3 + (axis + 1 + k) % 3, kTurn, swings[k]);
    cone();
  }

  // Each gear's turn is measured from the line between their centres, so whatever carries them may move as it likes.
  void gear() {
    const auto [a, b] = gears_are_in_line(joint_) ? turns_in_world() : turns_from_line();
    parts_.lock(kTurn, b * joint_.ratio - a);
  }

  std::array<Coordinate, 2> turns_from_line() {
    const Mat3 a = to_matrix(ends_.frame_a), b = to_matrix(ends_.frame_b);
    return {unwound_angle(gap_along_a(ends_, -a.z), gap_along_a(ends_, a.y), angles_.x),
            unwound_angle(gap_along_b(ends_, -b.z), gap_along_b(ends_, b.y), angles_.y)};
  }

  std::array<Coordinate, 2> turns_in_world() {
    const std::array placed = placed_frames(joint_);
    JointEnds only_a = ends_, only_b = ends_;
    only_a.frame_b = placed[0].rotation;
    only_b.frame_a = placed[1].rotation;
    only_a.spin_b = only_b.spin_a = {};
    Coordinate a = twist_angle(only_a, 0, angles_.x), b = -twist_angle(only_b, 0, angles_.y);
    a.angular_b = b.angular_a = {};
    return {a, b};
  }

  const JointDescription& joint_;
  const JointEnds& ends_;
  Vec3& angles_;
  const Vec3& friction_torque_;
  JointParts parts_;
};

bool asks_for_motion(const MotorDescription& motor, double from, double to) {
  if (motor.force_limit == 0) return false;
  const double still = motor.has_target ? motor_value(motor, from).value : 0;
  if (motor_value(motor, from).value != still || motor_value(motor, to).value != still) return true;
  const auto first = std::ranges::upper_bound(motor.keys, from, {}, &MotorKey::time);
  const auto last = std::ranges::upper_bound(first, motor.keys.end(), to, {}, &MotorKey::time);
  return std::any_of(first, last, [&](const MotorKey& key) { return key.value != still; });
}

}  // namespace

std::array<Pose, 2> placed_frames(const JointDescription& joint) {
  if (joint.type == JointType::kGear) {
    const Vec3 line = gears_are_in_line(joint) ? Vec3{} : joint.anchor_b - joint.anchor;
    return {Pose{joint.anchor, frame_with(joint.axis, line)},
            Pose{joint.anchor_b, frame_with(joint.second_axis, line)}};
  }
  const Quat frame = frame_with(joint.axis, joint.second_axis);
  if (joint.frame_b) return {Pose{joint.anchor, frame}, *joint.frame_b};
  return {Pose{joint.anchor, frame}, Pose{has_two_anchors(joint.type) ? joint.anchor_b : joint.anchor, frame}};
}

JointRows::JointRows(const SceneDescription& scene, const std::vector<BodyInertia>& inertias) : scene_(&scene) {
  const auto mounted = [&](BodyId body, const Pose& frame) {
    if (body == kNone) return frame;
    const Pose principal = principal_pose(inertias[body], scene.bodies[body].pose);
    return Pose{to_local(principal, frame.position), normalized(conjugate(principal.rotation) * frame.rotation)};
  };
  const GearCarriers carriers(scene);
  mounts_.reserve(scene.joints.size());
  for (const JointDescription& joint : scene.joints) {
    const std::array frames = placed_frames(joint);
    Mounts mounts{mounted(joint.a, frames[0]), mounted(joint.b, frames[1])};
    for (const auto& [body, arm] : {std::pair{joint.a, mounts.a.position}, std::pair{joint.b, mounts.b.position}}) {
      if (body == kNone || inertias[body].mass == 0) continue;
      const BodyInertia& inertia = inertias[body];
      mounts.mobility.linear += 1 / inertia.mass;
      mounts.mobility.angular += 1 / (max_component(inertia.moments) + inertia.mass * length_squared(arm));
    }
    if (is_pivot(joint)) mounts.pivot = {mounts.a.position, mounts.b.position};
    if (joint.type == JointType::kGear && gears_are_in_line(joint)) mounts.carrier = carriers.find(joint);
    if (mounts.carrier != kNone) {
      carrier_mounts_[static_cast<std::uint32_t>(mounts_.size())] = {mounted(mounts.carrier, frames[0]),
                                                                     mounted(mounts.carrier, frames[1])};
    }
    mounts_.push_back(mounts);
  }
}

void JointRows::rows(std::uint32_t joint, const Motion& a, const Motion& b, double time, JointMemory& memory,
                     JointBlocks& blocks) const {
  blocks.clear();
  const JointEnds ends(a, mounts_[joint].a, b, mounts_[joint].b);
  JointBuilder(scene_->joints[joint], ends, memory, {blocks, time, mounts_[joint].mobility, memory.motors}).build();
  // With no carrier to go by, such a gear has one row against the world, and keeps its number of blocks.
  while (mounts_[joint].carrier != kNone && blocks.size() < kCarriedGearBlocks) blocks.push_back({});
}

void JointRows::carried_rows(std::uint32_t joint, const std::array<Motion, 3>& motions, JointMemory& memory,
                             JointBlocks& blocks) const {
  const auto& [a, b, carrier] = motions;
  const std::array<Pose, 2>& on_carrier = carrier_mounts_.at(joint);
  const Coordinate turn_a = twist_angle({a, mounts_[joint].a, carrier, on_carrier[0]}, 0, memory.angles.x);
  // The angle that is remembered for b is that of the carrier against it, as in `rows`.
  double angle_b = -memory.angles.y;
  const Coordinate turn_b = twist_angle({b, mounts_[joint].b, carrier, on_carrier[1]}, 0, angle_b);
  memory.angles.y = -angle_b;
  set_carried_gear(-turn_a, turn_b * scene_->joints[joint].ratio, a.velocity.angular, b.velocity.angular, blocks);
}

JointRows::Arms JointRows::arms(std::uint32_t joint, const Pose& a, const Pose& b) const {
  const Vec3 on_a = rotate(a.rotation, mounts_[joint].a.position);
  // Where a slides, the joint goes with it.
  if (!has_two_anchors(scene_->joints[joint].type)) return {on_a, (a.position - b.position) + on_a};
  return {on_a, rotate(b.rotation, mounts_[joint].b.position)};
}

bool JointRows::drives(std::uint32_t joint, double from, double to) const {
  return std::ranges::any_of(scene_->joints[joint].freedoms, [&](const Freedom& freedom) {
    return freedom.spring_drives() || (freedom.motor && asks_for_motion(*freedom.motor, from, to));
  });
}

double JointRows::next_key_time(std::uint32_t joint, double time) const {
  double first = kInfinity;
  for (const Freedom& freedom : scene_->joints[joint].freedoms) {
    if (!freedom.motor) continue;
    const auto next = std::ranges::upper_bound(freedom.motor->keys, time, {}, &MotorKey::time);
    if (next != freedom.motor->keys.end()) first = std::min(first, next->time);
  }
  return first;
}

}  // namespace kiln
