#include "core/liquid/cells.h"

namespace kiln::liquid {

void sort_into_cells(Particles& particles, double cell_size, std::vector<CellKey>& keys) {
  struct Stray {
    CellKey key;
    Particle particle;
  };
  const auto precedes = [](CellKey key, const Particle& particle, const Stray& other) {
    return key != other.key ? key < other.key : particle.id < other.particle.id;
  };
  keys.resize(particles.size());
  const double scale = 1 / cell_size;
  parallel_for(particles.size(), 8 * kChunk, [&](std::size_t i) { keys[i] = cell_key(particles[i].position * scale); });

  // Both particles of each pair that is out of order are set aside, which leaves the rest in order.
  std::vector<Stray> strays;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Stray next{keys[i], particles[i]};
    if (kept == 0 || precedes(keys[kept - 1], particles[kept - 1], next)) {
      keys[kept] = next.key, particles[kept++] = next.particle;
    } else {
      --kept;
      strays.push_back({keys[kept], particles[kept]}), strays.push_back(next);
    }
  }
  std::sort(strays.begin(), strays.end(),
            [&](const Stray& a, const Stray& b) { return precedes(a.key, a.particle, b); });
  for (std::size_t place = particles.size(); !strays.empty();) {
    --place;
    if (kept == 0 || precedes(keys[kept - 1], particles[kept - 1], strays.back())) {
      keys[place] = strays.back().key, particles[place] = strays.back().particle;
      strays.pop_back();
    } else {
      --kept;
      keys[place] = keys[kept], particles[place] = particles[kept];
    }
  }
}

}  // namespace kiln::liquid
