// kiln as a library. Include this header, and link to the CMake target kiln::kiln.
//
// Lengths are in the scene's unit. Forces are in newtons, torques in newton metres and impulses in newton seconds.
// Bodies and joints go by their names. An object serves one thread at a time, but a Scene may be shared.
#pragma once

#include "kiln/cache.h"
#include "kiln/lockstep.h"
#include "kiln/scene.h"
#include "kiln/world.h"

namespace kiln {
using namespace api;
}  // namespace kiln
