// The skins of a page's characters and the motion of their bones, which page/characters.js reads.
#pragma once

#include "io/export/character_motion.h"
#include "io/export/preview/page_meshes.h"

namespace kiln {

JsonLine describe_character(const CharacterMotion& motion, PageMeshes& meshes);

}  // namespace kiln
