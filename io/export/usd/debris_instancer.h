// Debris as a PointInstancer. Its ids, positions and velocities are written as those of any particles are.
#pragma once

#include "io/export/points/particle_recorder.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {

// What the open prim needs to draw each particle of a set as a shape. `path` is its own.
void write_debris_instances(UsdStage& stage, const ShotParticles& item, const ParticleRecorder::Recorded& recorded,
                            ArraySpool& spool, const std::string& path);

}  // namespace kiln
