#pragma once

#include "core/build/context.h"
#include "core/scene/spec/particles.h"

namespace kiln {

// Nothing unless some of the systems are puffs. `fires` name those that burn.
std::optional<AirDescription> air_for(const spec::Field<spec::Air>& given,
                                      std::span<const ParticleSystemDescription> systems,
                                      std::vector<std::string> fires, BuildContext& context);

}  // namespace kiln
