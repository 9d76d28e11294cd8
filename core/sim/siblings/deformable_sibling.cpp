#include "core/sim/siblings/makers.h"

namespace kiln {

std::unique_ptr<Sibling> make_deformables(const SceneDescription& /*scene*/, const StoredState& /*start*/) {
  return nullptr;
}

}  // namespace kiln
