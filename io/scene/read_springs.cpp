#include "io/scene/read_springs.h"

namespace kiln {
namespace {

// N/m and N s/m are kg/s^2 and kg/s, which hold no length, so neither needs converting.
SpringDescription read_spring(const JsonValue& value, const SceneContext& context) {
  value.allow_keys({"a", "b", "anchor_a", "anchor_b", "rest_length", "stiffness", "damping"});
  const auto pivot = [&](BodyId body) { return context.scene.bodies[body].pose.position; };
  SpringDescription spring{.a = context.body(value.at("a"))};
  spring.anchor_a = value.vec3_or("anchor_a", pivot(spring.a));
  if (const auto b = value.find("b")) {
    spring.b = context.body(*b);
    if (spring.b == spring.a) b->fail("a spring cannot join a body to itself; leave out b to join it to the world");
    spring.anchor_b = value.vec3_or("anchor_b", pivot(spring.b));
  } else {
    spring.anchor_b = value.at("anchor_b").vec3();
  }
  spring.rest_length = value.number_or("rest_length", length(spring.anchor_b - spring.anchor_a), kNonNegative);
  spring.stiffness = value.at("stiffness").number(kNonNegative);
  spring.damping = value.number_or("damping", 0, kNonNegative);
  return spring;
}

}  // namespace

void read_springs(const JsonValue& list, SceneContext& context) {
  for (const JsonValue& value : list.items()) context.scene.springs.push_back(read_spring(value, context));
}

}  // namespace kiln
