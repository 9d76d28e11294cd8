// Makes the samples of particles and of surfaces small enough for a page.
#pragma once

#include "core/frame/points.h"
#include "io/export/preview/point_packer.h"

namespace kiln {

// About `most` of the particles, or all. The choice goes by ids, so the same ones are kept from sample to sample.
ShownPoints thinned(const ParticleSample& particles, std::size_t most);

// The surface with at most `most` vertices: those in one cell of a grid are merged, if they must be.
ShownPoints coarsened(const TriangleMesh& surface, std::size_t most);

// How many each may keep, if they share `total` and none takes more than it has.
std::size_t fair_share(std::vector<std::size_t> counts, std::size_t total);

}  // namespace kiln
