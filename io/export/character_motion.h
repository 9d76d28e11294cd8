// The motion of a character's own bones, from its animation and from the bodies that stand for them.
#pragma once

#include "core/frame/shot.h"
#include "core/geometry/shown_mesh.h"
#include "core/scene/characters.h"

namespace kiln {

// Those whose skins are shown in place of their bodies: none, if collision geometry is asked for.
std::span<const Character> shown_characters(const Shot& shot, ShownGeometry geometry);
bool is_shown_as_skin(const Shot& shot, BodyId body, ShownGeometry geometry);

// In its parent's frame, as the animation has it at a time on the physics clock.
ScaledPose played_at(const Character& character, const CharacterBone& bone, double time);

// By bone: from its frame to the armature's, given those to their parents'.
std::vector<Affine> in_armature(const Character& character, std::span<const ScaledPose> locals);

struct CharacterMotion {
  const Character& character;

  // By sample.
  std::vector<std::vector<ScaledPose>> poses;  // by bone, in its parent's frame; no rotation flips its sign
  std::vector<bool> present;

  void add(const Frame& frame);
};

std::vector<CharacterMotion> motions_for(const Shot& shot, ShownGeometry geometry);  // with no samples yet

}  // namespace kiln
