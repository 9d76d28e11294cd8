#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

inline constexpr Range kBoneAngleRange{-170, 170}, kStrengthRange{0, 1e6};
inline constexpr Otherwise kByBoneName{"by the bone's name, and widened to what the clip does"};
inline constexpr Written kBoneAngleForms{"an angle each way, or [min, max]"};

struct BoneOverride {
  KILN_OBJECT("Bone override", "A bone takes each key from the first override that matches it and gives that key.");
  KILN_KEY(Names, bones, kRequired, Items{1}, "Names of bones, or patterns");
  KILN_KEY(bool, merge, Otherwise{"`true` for a tiny bone"}, "Whether it is a part of its parent's body");
  KILN_KEY(double, mass, kMassRange, kKilograms, Otherwise{"by its volume"}, "Of its body");
  KILN_KEY(NumberOrPair, bend, kBoneAngleRange, kDegrees, kByBoneName, kBoneAngleForms,
           "How far it swings from the bind pose. Towards the character's front is positive");
  KILN_KEY(NumberOrPair, side, kBoneAngleRange, kDegrees, kByBoneName, kBoneAngleForms,
           "How far it swings across that");
  KILN_KEY(NumberOrPair, twist, kBoneAngleRange, kDegrees, kByBoneName, kBoneAngleForms,
           "How far it turns about its own length");
  KILN_KEY(double, friction, kNonNegative, kNewtonMetres, Otherwise{"as a `strength` of 0.02"},
           "The dry friction of its joint");
  KILN_KEY(double, damping, kNonNegative, Unit{"N m s/rad", 2}, Otherwise{"a tenth of what is critical for its swing"},
           "How hard its joint resists speed");
  KILN_KEY(double, strength, kStrengthRange, Otherwise{"the ragdoll's"}, "Of its joint");
};

struct Ragdoll {
  KILN_OBJECT("Ragdoll", "Makes a body of each bone of a skinned character, and joints between them.");
  KILN_KEY(Moment, release_time, kTimeRange, kSeconds, Default{0},
           "It follows its animation until then, and keeps that velocity");
  KILN_KEY(Names, bones, Items{1}, Otherwise{"all"}, "Only these bones are released, with all that are below them");
  KILN_KEY(double, strength, kStrengthRange, Default{0},
           "Pulls each joint towards the animation. At 1 it can just hold its limb out level against Earth's gravity");
  KILN_KEY(std::vector<BoneOverride>, overrides, "Settings for some of the bones");
};

}  // namespace kiln::spec
