#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/math/vec3.h"

namespace kiln {

// How two materials' values make the pair's. If the two name different rules, the later one here applies.
enum class CombineRule : std::uint8_t { kDefault, kMean, kMin, kProduct, kMax };

// What gives the patch of a contact its resistance to rolling and spinning, at any size and load.
struct Patch {
  double rolling_coefficient = 0;  // the greatest force against rolling, over the normal force
  double compliance = 0;           // 1 / E*: the sum over both bodies of (1 - Poisson's ratio^2) / Young's modulus
  bool sets_rolling = true;        // false where the scene gives that resistance as a length
  bool sets_spinning = true;
  bool grips_wedges = true;  // false while settling, as a rest must not depend on what other engines lack
};

// What happens where two bodies meet.
struct Surface {
  double friction = 0.5;
  double static_friction = 0.5;
  double restitution = 0;
  double rolling_resistance = 0;   // a length: the greatest torque against rolling, over the normal force
  double spinning_resistance = 0;  // a length: the same against turning about the normal
  Patch patch;

  bool has_patch() const { return patch.rolling_coefficient > 0 || patch.compliance > 0; }
  bool resists() const { return rolling_resistance > 0 || spinning_resistance > 0 || has_patch(); }
};

// Whether a material's colour replaces the looks that a mesh has from its file, or only serves faces that have none.
enum class Paint : std::uint8_t { kBareFaces, kAllFaces };

struct Material {
  std::string name;
  double density = 1000;  // kg for a cubic scene unit
  Surface surface;
  CombineRule friction_rule = CombineRule::kDefault;
  CombineRule restitution_rule = CombineRule::kDefault;
  double linear_damping = 0;   // 1/s
  double angular_damping = 0;  // 1/s
  std::optional<Vec3> colour;  // sRGB, 0 to 1
  Paint paint = Paint::kBareFaces;
};

// Replaces the combined values for one pair of materials.
struct MaterialPair {
  std::uint32_t a = 0, b = 0;
  Surface surface;
};

// Two bodies of one material meet with its own surface, so `a` and `b` are different materials.
Surface combine(const Material& a, const Material& b);

}  // namespace kiln
