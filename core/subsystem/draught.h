#pragma once

#include "core/math/vec3.h"

namespace kiln {

// The air as particles meet it.
class Draught {
 public:
  virtual ~Draught() = default;

  // What heat and bodies add to the wind there. Many threads may ask at once.
  virtual Vec3 at(const Vec3& point) const = 0;
};

}  // namespace kiln
