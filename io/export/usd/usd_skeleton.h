// Characters as UsdSkel: a SkelRoot for each, with its Skeleton, a SkelAnimation and its meshes.
#pragma once

#include "io/export/character_motion.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {

// In a scope directly under the root prim, unless there are none.
void write_characters(UsdStage& stage, std::span<const CharacterMotion> motions);

}  // namespace kiln
