#include "core/build/physics/physics_joints.h"

namespace kiln {
namespace {

using Freedoms = std::array<Freedom, 3>;

constexpr double kClosedJoint = 1e-2;  // radians, or a share of its smaller body: less is not worth a remark

double beyond_limits(double value, const Freedom& freedom) {
  return freedom.soft_limits ? 0 : value - std::clamp(value, freedom.low, freedom.high);
}

bool is_held_at_zero(const Freedom& freedom) { return freedom.is_locked() && freedom.low == 0; }

bool is_left_free(const Freedom& freedom) {
  return freedom.low == -kInfinity && freedom.high == kInfinity && freedom.stiffness == 0 && freedom.damping == 0;
}

// The only one that is not held at zero, if there is just one.
std::optional<int> only_freedom(const Freedoms& freedoms) {
  if (std::ranges::count_if(freedoms, is_held_at_zero) != 2) return std::nullopt;
  return std::ranges::find_if_not(freedoms, is_held_at_zero) - freedoms.begin();
}

void set_frame(const Pose& frame, JointDescription& joint) {
  joint.anchor = frame.position;
  joint.axis = rotate(frame.rotation, kUnitX);
  joint.second_axis = rotate(frame.rotation, kUnitY);
}

class JointSorter {
 public:
  JointSorter(const PhysicsFile::Joint& given, const std::array<JointSide, 2>& sides, double size, const Remark& remark)
      : sides_(sides),
        size_(size),
        remark_(remark),
        common_{.name = given.name,
                .a = sides[1].body,
                .b = sides[0].body,
                .collide = given.collide,
                .break_force = given.break_force * size,
                .break_torque = given.break_torque * size * size} {
    for (const PhysicsFile::Limit& limit : given.limits) {
      if (limit.axes.size() == 1 || limit.high <= 0) bound_each_axis(limit, limit.axes.size() == 1);
    }
    for (const PhysicsFile::Limit& limit : given.limits) {
      if (limit.axes.size() > 1 && limit.high > 0) limit.is_angular ? bound_angle(limit) : bound_distance(limit);
    }
    for (const PhysicsFile::Drive& drive : given.drives) add_drive(drive);
  }

  std::vector<JointDescription> joints() {
    if (is_open()) remark_("it starts outside its limits, so its bodies jump in the first step; place them within");
    const bool is_all_free =
        std::ranges::all_of(slides_, is_left_free) && std::ranges::all_of(turns_, is_left_free) && !cone_axis_;
    if (!is_all_free) struts_.insert(struts_.begin(), main_joint());
    return std::move(struts_);
  }

 private:
  bool is_open() const {
    const Pose placed = inverse(sides_[0].frame) * sides_[1].frame;
    const Vec3 turn = to_rotation_vector(placed.rotation);
    const double gap = kClosedJoint * std::min(sides_[0].size, sides_[1].size);
    for (int k = 0; k < 3; ++k) {
      if (std::abs(beyond_limits(placed.position[k], slides_[k])) > gap) return true;
      if (std::abs(beyond_limits(turn[k], turns_[k])) > kClosedJoint) return true;
    }
    return std::ranges::any_of(struts_, [&](const JointDescription& strut) {
      return std::abs(beyond_limits(length(placed.position), strut.freedoms[0])) > gap;
    });
  }

  void bound(const PhysicsFile::Limit& limit, double low, double high, Freedom& freedom) const {
    const double length = limit.is_angular ? 1 : size_, gain = limit.is_angular ? size_ * size_ : 1;
    freedom.low = std::max(freedom.low, low * length);
    freedom.high = std::min(freedom.high, high * length);
    if (freedom.low > freedom.high) {
      remark_("its limits leave no room, so it is held between them");
      freedom.low = freedom.high = (freedom.low + freedom.high) / 2;
    }
    if (limit.softness) freedom.soft_limits = {limit.softness->stiffness * gain, limit.softness->damping * gain};
  }

  // Unless it is signed, the limit is on a size, which is the same each way.
  void bound_each_axis(const PhysicsFile::Limit& limit, bool is_signed) {
    const double high = is_signed ? limit.high : std::max(limit.high, 0.0);
    for (const int axis : limit.axes)
      bound(limit, is_signed ? limit.low : 0 - high, high, (limit.is_angular ? turns_ : slides_)[axis]);
  }

  void bound_angle(const PhysicsFile::Limit& limit) {
    if (limit.low > 0) remark_("a least angle about several axes is left out");
    const double second = limit.second_high.value_or(limit.high);
    if (std::min(limit.high, second) >= kPi) return;
    if (limit.softness) remark_("its cone is made hard");
    cone_axis_ = limit.axes.size() == 2 ? 3 - limit.axes[0] - limit.axes[1] : 0;
    cone_ = splat(std::min(limit.high, kPi));
    cone_[limit.axes[1]] = std::min(second, kPi);
    if (limit.axes.size() == 2) return;
    remark_("its limit on the whole turn becomes a cone and a twist of that angle each");
    bound({.is_angular = true}, -limit.high, limit.high, turns_[0]);
  }

  void bound_distance(const PhysicsFile::Limit& limit) {
    if (limit.axes.size() == 2 && !is_held_at_zero(slides_[3 - limit.axes[0] - limit.axes[1]])) {
      remark_("its round limit on the distance from an axis becomes a square one, with no least distance");
      return bound_each_axis(limit, false);
    }
    if (limit.low <= 0 && limit.high == kInfinity) return;
    JointDescription& strut = struts_.emplace_back(common_);
    strut.type = limit.low > 0 || limit.softness ? JointType::kDistance : JointType::kRope;
    strut.anchor = sides_[1].frame.position;
    strut.anchor_b = sides_[0].frame.position;
    strut.frame_b = sides_[0].frame;
    bound(limit, limit.low > 0 ? limit.low : -kInfinity, limit.high, strut.freedoms.emplace_back());
  }

  // A drive that is given for each kilogram moves the mass that its axis has with no other constraint, as in PhysX.
  void add_drive(const PhysicsFile::Drive& drive) {
    Freedom& freedom = (drive.is_angular ? turns_ : slides_)[drive.axis];
    if (freedom.is_locked() || drive.force_limit == 0) return;
    const Vec3 axis = to_matrix(sides_[0].frame.rotation).column(drive.axis);
    double mobility = 0;
    for (const JointSide& side : sides_)
      mobility += drive.is_angular ? dot(axis, side.inverse_inertia * axis) : side.inverse_mass;
    if (drive.is_per_mass && mobility == 0) return;
    const double length = drive.is_angular ? 1 : size_, arm = drive.is_angular ? size_ : 1;
    const double gain = drive.is_per_mass ? 1 / mobility : arm * arm;
    if (freedom.stiffness > 0 || freedom.damping > 0) remark_("of two drives on one axis, the first is left out");
    freedom.stiffness = drive.stiffness * gain;
    freedom.damping = drive.damping * gain;
    freedom.rest = drive.position * length;
    freedom.spring_speed = drive.speed * length;
    freedom.spring_limit = drive.force_limit * size_ * arm;
  }

  JointDescription main_joint() {
    // A slide that is locked off zero is the same as a frame that is moved there.
    Pose frame_b = sides_[0].frame;
    for (int k = 0; k < 3; ++k) {
      if (!slides_[k].is_locked()) continue;
      frame_b.position += to_matrix(frame_b.rotation).column(k) * slides_[k].low;
      slides_[k].low = slides_[k].high = 0;
    }
    // kiln's joints have x as their own axis.
    const int axis = cone_axis_.value_or(only_freedom(turns_).value_or(only_freedom(slides_).value_or(0)));
    const Pose turn{.rotation = to_quat(
                        {kIdentity.column(axis), kIdentity.column((axis + 1) % 3), kIdentity.column((axis + 2) % 3)})};
    for (Freedoms* each : {&slides_, &turns_})
      *each = {(*each)[axis], (*each)[(axis + 1) % 3], (*each)[(axis + 2) % 3]};

    JointDescription joint = common_;
    set_frame(sides_[1].frame * turn, joint);
    joint.frame_b = frame_b * turn;
    joint.cone_y = cone_[(axis + 1) % 3];
    joint.cone_z = cone_[(axis + 2) % 3];
    set_type(joint);
    return joint;
  }

  void set_type(JointDescription& joint) const {
    const auto is = [&](JointType type, std::vector<Freedom> freedoms) {
      joint.type = type;
      if (!std::ranges::all_of(freedoms, is_left_free)) joint.freedoms = std::move(freedoms);
    };
    const bool is_pinned = std::ranges::all_of(slides_, is_held_at_zero);
    const bool cannot_turn = std::ranges::all_of(turns_, is_held_at_zero);
    const bool swings = is_left_free(turns_[1]) && is_left_free(turns_[2]);
    if (is_pinned && cannot_turn) return is(JointType::kFixed, {});
    if (is_pinned && only_freedom(turns_) == 0) return is(JointType::kHinge, {turns_[0]});
    if (is_pinned && swings && !cone_axis_ && is_left_free(turns_[0])) return is(JointType::kBall, {});
    if (is_pinned && swings && cone_axis_) return is(JointType::kConeTwist, {{}, turns_[0]});
    if (cannot_turn && only_freedom(slides_) == 0) return is(JointType::kSlider, {slides_[0]});
    joint.type = JointType::kSixAxis;
    joint.freedoms = {slides_[0], slides_[1], slides_[2], turns_[0], turns_[1], turns_[2]};
  }

  const std::array<JointSide, 2>& sides_;
  double size_;
  const Remark& remark_;
  JointDescription common_;
  Freedoms slides_, turns_;
  std::optional<int> cone_axis_;
  Vec3 cone_ = splat(kInfinity);  // the widest swing about each axis
  std::vector<JointDescription> struts_;
};

Freedom steady_freedom(double speed) {
  if (speed == 0) return {.low = 0, .high = 0};
  return {.motor = MotorDescription{.keys = {{0, speed}}}};
}

}  // namespace

std::vector<JointDescription> joints_of(const PhysicsFile::Joint& given, const std::array<JointSide, 2>& sides,
                                        double size, const Remark& remark) {
  return JointSorter(given, sides, size, remark).joints();
}

std::optional<JointDescription> joint_for_infinite_mass(const BodyMass& mass, const Pose& pivot, const Twist& velocity,
                                                        const Remark& remark) {
  const auto held_turns = std::ranges::count(mass.cannot_turn, true);
  if (!mass.cannot_slide && held_turns == 0) return std::nullopt;
  Quat rotation = pivot.rotation * mass.axes;
  const bool keeps_spin = held_turns == 3 && velocity.angular != Vec3{};
  if (keeps_spin) rotation = rotation_between(kUnitX, normalized(velocity.angular));
  const Vec3 linear = unrotate(rotation, velocity.linear), angular = unrotate(rotation, velocity.angular);

  JointDescription joint{.type = JointType::kSixAxis, .freedoms = std::vector<Freedom>(6)};
  set_frame({to_parent(pivot, mass.centre), rotation}, joint);
  bool loses_spin = false;
  for (int k = 0; k < 3; ++k) {
    if (mass.cannot_slide) joint.freedoms[k] = steady_freedom(linear[k]);
    if (!mass.cannot_turn[k]) continue;
    joint.freedoms[3 + k] = steady_freedom(keeps_spin && k == 0 ? angular.x : 0);
    loses_spin = loses_spin || (!keeps_spin && std::abs(angular[k]) > 1e-6 * length(angular));
  }
  if (loses_spin) remark("its spin about an axis of infinite inertia is left out");
  if (held_turns == 1) remark("its infinite inertia about one axis becomes a lock on its twist about that axis");
  return joint;
}

}  // namespace kiln
