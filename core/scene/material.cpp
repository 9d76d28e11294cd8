#include "core/scene/material.h"

namespace kiln {
namespace {

double apply(CombineRule rule, double a, double b, double by_default) {
  switch (rule) {
    case CombineRule::kMean: return (a + b) / 2;
    case CombineRule::kMin: return std::min(a, b);
    case CombineRule::kProduct: return a * b;
    case CombineRule::kMax: return std::max(a, b);
    case CombineRule::kDefault: break;
  }
  return by_default;
}

// Each material's compliance is that of two bodies of it. A plain material has none, and so counts as rigid.
Patch combine_patches(const Patch& a, const Patch& b) {
  return {.rolling_coefficient = std::max(a.rolling_coefficient, b.rolling_coefficient),
          .compliance = (a.compliance + b.compliance) / 2,
          .sets_rolling = a.sets_rolling && b.sets_rolling,
          .sets_spinning = a.sets_spinning && b.sets_spinning,
          .grips_wedges = a.grips_wedges && b.grips_wedges};
}

}  // namespace

Surface combine(const Material& a, const Material& b) {
  const Surface &s = a.surface, &t = b.surface;
  const auto friction = [rule = std::max(a.friction_rule, b.friction_rule)](double x, double y) {
    return apply(rule, x, y, x == y ? x : std::sqrt(x * y));
  };
  return {.friction = friction(s.friction, t.friction),
          .static_friction = friction(s.static_friction, t.static_friction),
          .restitution = apply(std::max(a.restitution_rule, b.restitution_rule), s.restitution, t.restitution,
                               std::max(s.restitution, t.restitution)),
          .rolling_resistance = std::max(s.rolling_resistance, t.rolling_resistance),
          .spinning_resistance = std::max(s.spinning_resistance, t.spinning_resistance),
          .patch = combine_patches(s.patch, t.patch)};
}

}  // namespace kiln
