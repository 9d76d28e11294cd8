// A ragdoll's own skeleton and skin, which its bodies move. They are only shown, and nothing collides with them.
#pragma once

#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/geometry/affine.h"

namespace kiln {

// A scale along each axis, and then a pose: all that glTF and UsdSkel can animate.
struct ScaledPose {
  Pose pose;
  Vec3 scale{1, 1, 1};
};

inline Affine to_affine(const ScaledPose& scaled) { return to_affine(scaled.pose) * Affine{diagonal(scaled.scale)}; }

ScaledPose scaled_pose(const Affine& transform);  // any shear is lost

struct CharacterBone {
  std::string name;
  std::uint32_t parent = kNone;  // which may come later in the list
  Affine bind;                   // to the armature's frame, in the pose that the skins are in

  // In its parent's frame, or the armature's.
  ScaledPose rest;
  std::vector<ScaledPose> played;  // at each of the character's times

  BodyId body = kNone;  // carries it after the release; without one it goes on as it is played
  Affine to_body;       // to the frame of that body's pivot
};

struct CharacterSkin {
  std::string name;
  std::uint32_t shape = 0;  // one mesh, in the armature's frame
  std::uint32_t material = 0;

  // So many for each vertex of the shape's render mesh, heaviest first. A vertex's weights add up to 1.
  std::uint32_t influences = 1;
  std::vector<std::uint32_t> bones;
  std::vector<double> weights;
};

struct Character {
  std::string name;  // of its armature
  ScaledPose frame;  // of its armature, in the world
  double release_time = 0;
  std::vector<double> times;         // on the physics clock, rising; the first and the last hold beyond them
  std::vector<CharacterBone> bones;  // in the order of the file's skin
  std::vector<CharacterSkin> skins;
  std::vector<BodyId> bodies;  // those that its skins are shown in place of, by rising id
};

struct CharacterScene {
  std::vector<Character> items;
};

}  // namespace kiln
