#pragma once

#include "io/particles/particle_keys.h"
#include "io/scene/read_shapes.h"

namespace kiln {

// Changes a preset's emitter by the keys that `system` has.
void read_emitter(const JsonValue& system, const SceneFiles::File& file, ShapeTable& shapes, SceneContext& context,
                  EmitterDescription& emitter);

// An optional key that is a number, or [least, most].
ParticleRange read_particle_range(const JsonValue& system, std::string_view key, const ParticleRange& fallback,
                                  const Range& allowed);

// Fails with `reason` at the first of the keys that `system` has.
void forbid_particle_keys(const JsonValue& system, std::initializer_list<std::string_view> keys,
                          std::string_view reason);

}  // namespace kiln
