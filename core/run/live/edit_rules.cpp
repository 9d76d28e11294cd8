#include "core/run/live/edit_rules.h"

#include "core/scene/limits.h"
#include "core/text/text.h"

namespace kiln {
namespace {

bool has_sound_numbers(const Edit& edit) {
  const auto is_place = [](const Vec3& point) {
    return is_finite(point) && max_component(abs(point)) <= kCoordinateRange.high;
  };
  return is_place(edit.pose.position) && is_place(edit.point.value_or(Vec3{})) && is_finite(edit.amount.linear) &&
         is_finite(edit.amount.angular) && std::abs(dot(edit.pose.rotation, edit.pose.rotation) - 1) < 1e-9;
}

}  // namespace

bool is_turn(const JointDescription& joint, std::uint32_t freedom) {
  if (joint.type == JointType::kSixAxis) return freedom >= 3;
  return joint.type != JointType::kSlider && joint.type != JointType::kDistance && joint.type != JointType::kRope;
}

EditRules::EditRules(const SceneDescription& scene) : scene_(scene), is_glued_(scene.bodies.size()) {
  for (const JointDescription& joint : scene.joints) {
    if (joint.type == JointType::kGlue) is_glued_[joint.a] = is_glued_[joint.b] = true;
  }
}

std::string EditRules::placing_fault(const Edit& edit) const {
  const BodyDescription& body = scene_.bodies[edit.subject];
  if (edit.subject < is_glued_.size() && is_glued_[edit.subject])
    return " has glue, which placing it would tear; push it instead";
  if (body.type == BodyType::kStatic && edit.pose != body.pose)
    return " is static, and can be placed only where it was; make it kinematic to move it";
  if (!is_ever_dynamic(body) && edit.amount != Twist{})
    return " is not dynamic, so it cannot be placed with a velocity";
  return {};
}

std::string EditRules::fault(const Edit& edit, double time) const {
  if (!has_sound_numbers(edit))
    return "a number is not finite, or a position is beyond " + number_text(kCoordinateRange.high);
  if (edit.kind == EditKind::kMotor) {
    const JointDescription& joint = scene_.joints[edit.subject];
    if (edit.freedom < joint.freedoms.size() && joint.freedoms[edit.freedom].motor) return {};
    return "the joint " + in_quotes(joint.name) + " has no such motor; give it one in the scene";
  }
  const BodyDescription& body = scene_.bodies[edit.subject];
  std::string rest;
  if (edit.kind == EditKind::kImpulse || edit.kind == EditKind::kForce) {
    if (!is_ever_dynamic(body)) rest = " is not dynamic, so nothing can push it";
  } else if (edit.kind == EditKind::kMove) {
    if (body.type != BodyType::kKinematic)
      rest = " is not kinematic, so it cannot be moved to a pose; push or place it";
  } else if (body.appear_time > time && body.appear_time < kInfinity) {
    rest = " is to appear at " + number_text(body.appear_time) + " s, and cannot be placed or removed before then";
  } else if (edit.kind == EditKind::kPlace) {
    rest = placing_fault(edit);
  }
  return rest.empty() ? rest : "the body " + in_quotes(body.name) + rest;
}

}  // namespace kiln
