#include "core/rigid/contact/pinned_contacts.h"

namespace kiln {
namespace {

// Of the smaller body's size. A contact this near has next to no lever, and those farther out stop the turn.
constexpr double kNearPin = 0.01;

bool fixes_a_point(const JointDescription& joint) {
  switch (joint.type) {
    case JointType::kBall:
    case JointType::kHinge:
    case JointType::kUniversal:
    case JointType::kConeTwist: return true;
    case JointType::kSixAxis:
      return joint.freedoms.size() >= 3 && std::all_of(joint.freedoms.begin(), joint.freedoms.begin() + 3,
                                                       [](const Freedom& slide) { return slide.is_locked(); });
    default: return false;
  }
}

}  // namespace

void PinnedContacts::find(const Island& island) {
  pins_.clear();
  for (const IslandJoint& joint : island.joints) {
    if (!joint.traits.collides || joint.state.broken || joint.state.keyed_end.is_on()) continue;
    const JointDescription& given = *joint.description;
    if (!fixes_a_point(given)) continue;
    const bool is_on_a = joint.node_a != kNone;
    const Quat& rotation = island.bodies[is_on_a ? joint.node_a : joint.node_b].motion.pose.rotation;
    const Pose frame = Pose{.rotation = rotation} * island.model->joint_rows.mount(joint.index, is_on_a);
    pins_.emplace(std::minmax(given.a, given.b),
                  Pin{is_on_a ? given.a : given.b, frame.position,
                      given.type == JointType::kHinge ? rotate(frame.rotation, kUnitX) : Vec3{}});
  }
}

bool PinnedContacts::is_at_pin(const IslandPair& pair, const Contact& contact) const {
  const auto [first, last] = pins_.equal_range(std::minmax(pair.a, pair.b));
  return std::any_of(first, last, [&](const auto& entry) {
    const Pin& pin = entry.second;
    const Vec3 offset = (pin.body == pair.a ? contact.arm_a : contact.arm_b) - pin.arm;
    return length(offset - pin.axle * dot(offset, pin.axle)) < kNearPin * pair.state->scale.size;
  });
}

}  // namespace kiln
