#include "core/rigid/joints/carried_gear.h"

#include "core/rigid/lists_by_body.h"

namespace kiln {
namespace {

bool are_parallel(const Vec3& first, const Vec3& second) {
  constexpr double kLeastAngle = 1e-3;  // radians: what axes that are typed to three digits may be off by
  return length(cross(first, second)) < kLeastAngle;
}

}  // namespace

GearCarriers::GearCarriers(const SceneDescription& scene) : scene_(scene) {
  const auto is_gear = [](const JointDescription& joint) { return joint.type == JointType::kGear; };
  if (std::ranges::none_of(scene.joints, is_gear)) return;
  std::vector<BodyEntry> ends;
  for (std::uint32_t j = 0; j < scene.joints.size(); ++j) {
    const JointDescription& joint = scene.joints[j];
    if (joint.type != JointType::kHinge && joint.type != JointType::kSixAxis) continue;
    ends.emplace_back(joint.a, j);
    if (joint.b != kNone) ends.emplace_back(joint.b, j);
  }
  bearings_ = lists_by_body(std::move(ends), scene.bodies.size());
}

// What the wheel turns on. The bearings of which it is the end a come first, as they do for its axle.
std::vector<BodyId> GearCarriers::holders_of(BodyId wheel, BodyId other_wheel) const {
  std::vector<BodyId> holders;
  for (const bool as_a : {true, false}) {
    for (const std::uint32_t j : bearings_[wheel]) {
      const JointDescription& joint = scene_.joints[j];
      const BodyId holder = as_a ? joint.b : joint.a;
      if (holder != wheel && holder != other_wheel) holders.push_back(holder);
    }
  }
  return holders;
}

bool GearCarriers::turns_about(BodyId body, const Vec3& axis) const {
  return body != kNone && std::ranges::any_of(bearings_[body], [&](std::uint32_t j) {
           return are_parallel(scene_.joints[j].axis, axis);
         });
}

BodyId GearCarriers::find(const JointDescription& gear) const {
  const auto if_movable = [&](BodyId body) {
    return body == kNone || scene_.bodies[body].type == BodyType::kStatic ? kNone : body;
  };
  const std::vector<BodyId> of_a = holders_of(gear.a, gear.b), of_b = holders_of(gear.b, gear.a);
  if (const auto both = std::ranges::find_first_of(of_a, of_b); both != of_a.end()) return if_movable(*both);
  if (of_a.empty() && of_b.empty()) return kNone;
  if (of_a.empty() || of_b.empty()) return if_movable(of_a.empty() ? of_b[0] : of_a[0]);
  // As in a differential, whose cage holds the pinion, and turns about the axle of the side gear.
  if (!are_parallel(gear.axis, gear.second_axis)) {
    if (turns_about(of_a[0], gear.second_axis)) return if_movable(of_a[0]);
    if (turns_about(of_b[0], gear.axis)) return if_movable(of_b[0]);
  }
  return if_movable(of_b[0]) == kNone ? kNone : if_movable(of_a[0]);
}

void set_carried_gear(const Coordinate& term_a, const Coordinate& term_b, const Vec3& spin_a, const Vec3& spin_b,
                      JointBlocks& blocks) {
  // The idler's spin is measured from the wheels' present speeds, so that it starts every solve at rest.
  const double rate_a = dot(term_a.angular_a, spin_a), rate_b = dot(term_b.angular_a, spin_b);
  const auto add = [&](const Vec3& on_body, const Vec3& on_idler, double rate) {
    blocks.push_back({.angular_a = {on_body},
                      .angular_b = {on_idler},
                      .rate = {rate, 0, 0},
                      .along = RowLaw::kLock,
                      .is_turn = true});
  };
  blocks.clear();
  add(term_a.angular_a, kUnitX, rate_a);
  add(term_b.angular_a, kUnitY, rate_b);
  add(-(term_a.angular_b + term_b.angular_b), -(kUnitX + kUnitY), -(rate_a + rate_b));
  blocks[0].error.x = term_a.value + term_b.value;
  blocks[0].bend.x = term_a.bend + term_b.bend;
}

}  // namespace kiln
