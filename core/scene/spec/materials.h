#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

enum class MaterialPreset : std::uint8_t { kDefault, kWood, kSteel, kRubber, kIce, kConcrete };
KILN_WORDS(MaterialPreset, "default", "wood", "steel", "rubber", "ice", "concrete")

inline constexpr Range kFrictionRange{0, 1e6};

struct Surface {
  KILN_KEY_GROUP();
  KILN_KEY(double, friction, kFrictionRange, Otherwise{"0.5, or as said above"}, "The coefficient of sliding friction");
  KILN_KEY(double, static_friction, kFrictionRange, Otherwise{"`friction`"},
           "The coefficient before sliding starts. It cannot be below `friction`");
  KILN_KEY(double, restitution, kZeroToOne, Otherwise{"0, or as said above"},
           "Bounciness: the speed after an impact over the speed before");
  KILN_KEY(double, rolling_resistance, kNonNegative, kLength, Otherwise{"0, or as said above"},
           "Rolling friction: the greatest torque against rolling is this times the normal force");
  KILN_KEY(double, spinning_resistance, kNonNegative, kLength, Otherwise{"0, or as said above"},
           "The same, against spinning on the spot");
};

struct Material {
  KILN_OBJECT("Material",
              "A preset replaces the defaults of density, both frictions, restitution, both resistances and colour.");
  KILN_KEY(MaterialPreset, preset, Default{MaterialPreset::kDefault}, "The material to start from");
  KILN_KEY(double, density, kDensityRange, kDensity, Default{1000}, "It gives a body its mass");
  Surface surface;
  KILN_KEY(CombineRule, friction_combine, Default{CombineRule::kDefault},
           "How the frictions of two materials make one. `default` is their geometric mean");
  KILN_KEY(CombineRule, restitution_combine, Default{CombineRule::kDefault},
           "The same for restitution. `default` is the greater");
  KILN_KEY(double, linear_damping, kNonNegative, kPerSecond, Default{0}, "The rate at which velocity decays");
  KILN_KEY(double, angular_damping, kNonNegative, kPerSecond, Default{0}, "The rate at which spin decays");
  KILN_KEY(Colour, colour, Alias{"color"}, kZeroToOne, kColourForms, "The sRGB colour in exports");
};

using MaterialRef = std::variant<Name, Material>;  // the name of a material or of a preset, or one in place

struct MaterialPair {
  KILN_OBJECT("Material pair", "What happens where two materials meet. A key that is left out is combined as usual.");
  KILN_KEY(Name, a, kRequired, "A material");
  KILN_KEY(Name, b, kRequired, "Another, or the same");
  Surface surface;
};

}  // namespace kiln::spec
