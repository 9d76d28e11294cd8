#include "core/build/characters/limbs.h"

namespace kiln {
namespace {

// The first that is part of a name decides. They cover the rigs of Mixamo, Unreal, Unity, Rigify and 3ds Max.
constexpr std::pair<std::string_view, BoneKind> kBoneWords[] = {
    {"twist", BoneKind::kTwist},    {"roll", BoneKind::kTwist},      {"forearm", BoneKind::kElbow},
    {"lowerarm", BoneKind::kElbow}, {"elbow", BoneKind::kElbow},     {"upperarm", BoneKind::kShoulder},
    {"hand", BoneKind::kWrist},     {"wrist", BoneKind::kWrist},     {"clavicle", BoneKind::kCollar},
    {"collar", BoneKind::kCollar},  {"shoulder", BoneKind::kCollar}, {"thigh", BoneKind::kHip},
    {"upleg", BoneKind::kHip},      {"upperleg", BoneKind::kHip},    {"shin", BoneKind::kKnee},
    {"calf", BoneKind::kKnee},      {"lowerleg", BoneKind::kKnee},   {"knee", BoneKind::kKnee},
    {"foot", BoneKind::kAnkle},     {"ankle", BoneKind::kAnkle},     {"toe", BoneKind::kAnkle},
    {"neck", BoneKind::kNeck},      {"head", BoneKind::kNeck},       {"spine", BoneKind::kSpine},
    {"chest", BoneKind::kSpine},    {"torso", BoneKind::kSpine},     {"abdomen", BoneKind::kSpine},
    {"waist", BoneKind::kSpine},    {"pelvis", BoneKind::kSpine},    {"hip", BoneKind::kSpine}};

BoneKind kind_of(const std::string& name, BoneKind above) {
  std::string letters = lower_case(name.substr(name.find_last_of(":|") + 1));  // without a rig's own prefix
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  const auto has = [&](std::string_view word) { return letters.find(word) != std::string::npos; };
  for (const auto& [word, kind] : kBoneWords) {
    if (!has(word)) continue;
    // A long bone is often cut in two, so that its skin can twist.
    const bool is_long =
        kind == BoneKind::kShoulder || kind == BoneKind::kElbow || kind == BoneKind::kHip || kind == BoneKind::kKnee;
    return is_long && kind == above ? BoneKind::kTwist : kind;
  }
  if (has("arm") && !has("armature") && above != BoneKind::kElbow)
    return above == BoneKind::kShoulder ? BoneKind::kElbow : BoneKind::kShoulder;
  if (has("leg") && above != BoneKind::kKnee) return above == BoneKind::kHip ? BoneKind::kKnee : BoneKind::kHip;
  return BoneKind::kOther;
}

}  // namespace

std::vector<BoneKind> kinds_of(const BoundSkeleton& skeleton) {
  std::vector<BoneKind> kinds(skeleton.nodes.size());
  for (const std::uint32_t bone : skeleton.order) {
    std::uint32_t above = skeleton.parents[bone];
    while (above != kNone && kinds[above] == BoneKind::kTwist) above = skeleton.parents[above];
    kinds[bone] = kind_of(skeleton.names[bone], above == kNone ? BoneKind::kOther : kinds[above]);
  }
  return kinds;
}

// Round values, a little within what a person can do.
BoneRanges usual_ranges(BoneKind kind) {
  switch (kind) {
    case BoneKind::kTwist: return {{{-30, 30}, {-5, 5}, {-5, 5}}};
    case BoneKind::kSpine: return {{{-20, 20}, {-20, 35}, {-20, 20}}};
    case BoneKind::kNeck: return {{{-45, 45}, {-35, 35}, {-30, 30}}};
    case BoneKind::kCollar: return {{{-10, 10}, {-15, 15}, {-15, 15}}};
    case BoneKind::kShoulder: return {{{-60, 60}, {-50, 120}, {-90, 90}}};
    case BoneKind::kElbow: return {{{-45, 45}, {0, 140}, {-5, 5}}};
    case BoneKind::kWrist: return {{{-30, 30}, {-45, 45}, {-45, 45}}};
    case BoneKind::kHip: return {{{-30, 30}, {-25, 110}, {-35, 35}}};
    case BoneKind::kKnee: return {{{-5, 5}, {-140, 0}, {-3, 3}}};
    case BoneKind::kAnkle: return {{{-15, 15}, {-35, 25}, {-15, 15}}};
    default: return {{{-25, 25}, {-45, 45}, {-45, 45}}};
  }
}

}  // namespace kiln
