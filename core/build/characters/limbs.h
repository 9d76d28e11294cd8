// The rigid parts of a ragdoll: which bones get a body, with what shape, and what each hangs from.
#pragma once

#include "core/build/characters/bound_skin.h"
#include "core/scene/spec/ragdolls.h"

namespace kiln {

// A joint's range about its x, y and z axes, in degrees: twist, bend and side.
using BoneRanges = std::array<std::array<double, 2>, 3>;

enum class BoneKind : std::uint8_t {
  kOther,
  kTwist,
  kSpine,
  kNeck,
  kCollar,
  kShoulder,
  kElbow,
  kWrist,
  kHip,
  kKnee,
  kAnkle
};

// By bone, from their names. Each kind is called after the joint at the bone's head.
std::vector<BoneKind> kinds_of(const BoundSkeleton& skeleton);
BoneRanges usual_ranges(BoneKind kind);

// In the bind pose.
struct Limb {
  std::uint32_t bone = 0;
  std::uint32_t parent = kNone;  // a limb
  BoneKind kind = BoneKind::kOther;
  bool is_released = true;
  ConvexHull hull;  // about the bone's head
  double volume = 0;
  Vec3 centre;  // the same
};

struct Limbs {
  std::vector<Limb> items;             // parents first
  std::vector<std::uint32_t> of_bone;  // the limb that carries each bone, or kNone
};

// Fails at `given` if a name matches no bone, or if nothing has a volume.
Limbs limbs_of(const BoundSkeleton& skeleton, const spec::Ragdoll& given, const std::string& label);

// The key of the first override that matches the bone and gives it; or null.
template <class T>
const spec::Field<T>* override_of(const spec::Ragdoll& given, const std::string& bone,
                                  spec::Field<T> spec::BoneOverride::*key) {
  for (const spec::BoneOverride& each : *given.overrides) {
    const auto holds = [&](const spec::Name& pattern) { return matches(pattern.text, bone); };
    if ((each.*key).given() && std::ranges::any_of(*each.bones, holds)) return &(each.*key);
  }
  return nullptr;
}

}  // namespace kiln
