#include "core/build/characters/ragdoll.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

constexpr double kRadiansInADegree = kPi / 180;
constexpr double kWidestAngle = 170;  // degrees: a swing is singular at 180

// Chosen so that a limb swings freely, and yet comes to rest.
constexpr double kUsualFriction = 0.02;  // as a strength
constexpr double kUsualDamping = 0.1;    // of the critical

// Of a turn, as a six-axis joint measures them: a twist about x, and then a swing of that axis. In degrees.
Vec3 twist_and_swing(const Quat& turn) {
  const Mat3 axes = to_matrix(turn);
  const double sine = length(Vec3{0, axes.x.y, axes.x.z});
  const double stretch = sine > 0 ? math::atan2(sine, axes.x.x) / sine : 1;
  return Vec3{math::atan2(axes.y.z - axes.z.y, axes.y.y + axes.z.z), -axes.x.z * stretch, axes.x.y * stretch} /
         kRadiansInADegree;
}

// What hangs from a joint, with the limb held straight out.
struct HangingLoad {
  double torque = 0;  // under Earth's gravity
  double inertia = 0;
};

class RagdollJointer {
 public:
  RagdollJointer(const RagdollSource& source, BuildContext& context, Ragdoll& ragdoll)
      : source_(source), limbs_(source.limbs.items), context_(context), ragdoll_(ragdoll) {
    up_ = up_vector(context.scene.up);
    front_ = cross(kUnitX, up_);  // as glTF, FBX and Blender have a character face
    const auto foot = std::ranges::find(limbs_, BoneKind::kAnkle, &Limb::kind);
    if (foot == limbs_.end()) return;
    const Vec3 toes = reject(foot->centre, up_);
    if (length(toes) < 0.3 * length(foot->centre)) return;
    const int axis = largest_axis(abs(toes));
    front_ = kIdentity.column(axis) * (toes[axis] > 0 ? 1 : -1);
  }

  JointDescription joint_of(std::uint32_t index) const {
    const Limb &limb = limbs_[index], &parent = limbs_[limb.parent];
    const Quat axes = axes_of(limb);
    const Pose &own = ragdoll_.bodies[index].pose, &above = ragdoll_.bodies[limb.parent].pose;
    // A clip may move a bone's head against its parent. The joint is where it is at the release.
    const double release = source_.release_time;
    const Vec3 on_parent = to_local(source_.pose_of(parent, release), source_.pose_of(limb, release).position);
    JointDescription joint{.name = ragdoll_.bodies[index].name,
                           .type = JointType::kSixAxis,
                           .a = index,
                           .b = limb.parent,
                           .anchor = own.position,
                           .axis = rotate(own.rotation * axes, kUnitX),
                           .second_axis = rotate(own.rotation * axes, kUnitY),
                           .freedoms = std::vector<Freedom>(3, {.low = 0, .high = 0}),
                           .frame_b = above * Pose{on_parent, axes}};

    const double strength = setting(limb, &spec::BoneOverride::strength).value_or(*source_.given.strength);
    const std::vector<std::pair<double, Vec3>> played = played_angles(limb, axes, strength > 0 ? kInfinity : release);
    const BoneRanges ranges = ranges_of(limb, played, angles_at(limb, axes, release));
    const HangingLoad load = load_on(index);
    const double to_scene = context_.from_si(2);
    const std::optional<double> friction = setting(limb, &spec::BoneOverride::friction);
    const std::optional<double> damping = setting(limb, &spec::BoneOverride::damping);
    for (int axis = 0; axis < 3; ++axis) {
      Freedom& freedom = joint.freedoms.emplace_back(Freedom{
          .low = ranges[axis][0] * kRadiansInADegree,
          .high = ranges[axis][1] * kRadiansInADegree,
          .friction = friction ? *friction * to_scene : kUsualFriction * load.torque,
          .damping = damping ? *damping * to_scene : kUsualDamping * 2 * std::sqrt(load.torque * load.inertia)});
      if (strength == 0 || freedom.is_locked()) continue;
      freedom.motor = {.has_target = true, .force_limit = strength * load.torque};
      for (const auto& [time, angles] : played)
        freedom.motor->keys.push_back({time, std::clamp(angles[axis] * kRadiansInADegree, freedom.low, freedom.high)});
    }
    return joint;
  }

 private:
  std::optional<double> setting(const Limb& limb, spec::Field<double> spec::BoneOverride::*key) const {
    const auto* field = override_of(source_.given, source_.name_of(limb), key);
    return field != nullptr ? field->if_given() : std::nullopt;
  }

  // In the bind pose. Its x runs along the bone, and a turn about y takes that to the front; or up, for a foot.
  Quat axes_of(const Limb& limb) const {
    Vec3 along = limb.centre;
    const auto is_child = [&](const Limb& other) { return other.parent != kNone && &limbs_[other.parent] == &limb; };
    if (std::ranges::count_if(limbs_, is_child) == 1) {
      const Vec3 next =
          source_.skeleton.head(std::ranges::find_if(limbs_, is_child)->bone) - source_.skeleton.head(limb.bone);
      if (dot(next, along) > 0.7 * length(next) * length(along)) along = next;
    }
    const Vec3 x = normalized_or(along, up_), y = normalized(cross(x, std::abs(dot(x, front_)) < 0.7 ? front_ : up_));
    return normalized(to_quat({x, y, cross(x, y)}));
  }

  Vec3 angles_at(const Limb& limb, const Quat& axes, double time) const {
    return twist_and_swing(conjugate(source_.pose_of(limbs_[limb.parent], time).rotation * axes) *
                           source_.pose_of(limb, time).rotation * axes);
  }

  std::vector<std::pair<double, Vec3>> played_angles(const Limb& limb, const Quat& axes, double until) const {
    std::vector<std::pair<double, Vec3>> played;
    for (const double time : source_.times) {
      if (time <= until || played.empty()) played.emplace_back(time, angles_at(limb, axes, time));
    }
    return played;
  }

  BoneRanges ranges_of(const Limb& limb, std::span<const std::pair<double, Vec3>> played, const Vec3& released) const {
    Aabb reached;
    for (const auto& sample : played) reached = merged(reached, sample.second);
    BoneRanges ranges = usual_ranges(limb.kind);
    // A clip that bends a knee or an elbow only the other way shows that the character is not built as was guessed.
    constexpr double kClearBend = 20;
    const bool bends_back = reached.low.y<-kClearBend, bends_forth = reached.high.y> kClearBend;
    if ((limb.kind == BoneKind::kKnee && bends_forth && !bends_back) ||
        (limb.kind == BoneKind::kElbow && bends_back && !bends_forth))
      ranges[1] = {-ranges[1][1], -ranges[1][0]};

    const std::array keys{&spec::BoneOverride::twist, &spec::BoneOverride::bend, &spec::BoneOverride::side};
    for (int axis = 0; axis < 3; ++axis) {
      auto& [low, high] = ranges[axis];
      low = std::min({low, std::max(reached.low[axis], -kWidestAngle), released[axis]});
      high = std::max({high, std::min(reached.high[axis], kWidestAngle), released[axis]});
      const auto* given = override_of(source_.given, source_.name_of(limb), keys[axis]);
      if (given == nullptr) continue;
      const auto* both = given->as<spec::Pair>();
      ranges[axis] = both != nullptr ? *both : spec::Pair{-*given->as<double>(), *given->as<double>()};
      if (low > high) given->fail("give an angle that is not negative, or [min, max] with the lower first");
      if (released[axis] < low - 1 || released[axis] > high + 1) {
        context_.warn(given->origin(), "bone " + in_quotes(source_.name_of(limb)) + " is released at " +
                                           rounded_text(released[axis]) +
                                           " degrees, and will be forced into these limits; widen them");
      }
    }
    return ranges;
  }

  HangingLoad load_on(std::uint32_t index) const {
    const Vec3& head = source_.skeleton.head(limbs_[index].bone);
    std::vector<bool> hangs(limbs_.size());
    HangingLoad load;
    for (std::uint32_t i = index; i < limbs_.size(); ++i) {
      const Limb& limb = limbs_[i];
      hangs[i] = i == index || (limb.parent != kNone && hangs[limb.parent]);
      if (!hangs[i]) continue;
      const double mass = *ragdoll_.bodies[i].mass, radius = math::cbrt(3 * limb.volume / (4 * kPi));
      const double arm = length(source_.skeleton.head(limb.bone) + limb.centre - head);
      load.torque += mass * 9.81 * context_.from_si(1) * std::max(arm, radius / 2);
      load.inertia += mass * (square(arm) + 0.4 * square(radius));
    }
    return load;
  }

  const RagdollSource& source_;
  const std::vector<Limb>& limbs_;
  BuildContext& context_;
  Ragdoll& ragdoll_;
  Vec3 up_, front_;
};

}  // namespace

void add_ragdoll_joints(const RagdollSource& source, BuildContext& context, Ragdoll& ragdoll) {
  const RagdollJointer jointer(source, context, ragdoll);
  const std::vector<Limb>& limbs = source.limbs.items;
  for (std::uint32_t index = 0; index < limbs.size(); ++index) {
    const Limb& limb = limbs[index];
    if (limb.parent != kNone && limb.is_released) ragdoll.ties.joints.push_back(jointer.joint_of(index));
  }
}

}  // namespace kiln
