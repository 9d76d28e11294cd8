#include "core/sim/siblings/makers.h"

namespace kiln {

std::unique_ptr<Sibling> make_liquids(const SceneDescription& /*scene*/) { return nullptr; }

}  // namespace kiln
