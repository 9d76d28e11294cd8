// The SPH discretisation at a kick, in its units: neighbours, walls, densities, and what makes gradients exact.
//
// A link's weight is w = -2 W' / r, as in the Laplacian of Brookshaw 1985, "A method of calculating radiative heat
// diffusion in particle simulations". With x its offset, w x is the area of a face between the two particles. The faces
// of a particle, with those of the walls, close its cell but for a `gap`, which at a free surface is that surface.
#pragma once

#include "core/liquid/kick/boundary.h"

namespace kiln::liquid {

struct Stencil {
  struct Setting {
    const SceneDescription& scene;
    const Solids& solids;
    KickUnits units;
    bool knows_pressure = true;  // or else no liquid is taken to be leaving a wall
  };

  // Sorts the particles too.
  void build(Particles& particles, const Setting& setting);

  std::size_t size() const { return densities.size(); }

  Float4 offset(std::size_t from, std::size_t to) const { return to_spacings(places[to] - places[from]); }
  Vectors4 offsets(std::size_t from, const NeighbourBlock& block) const {
    const Int4 to = block.others;
    return offsets_between(places[from], places[to[0]], places[to[1]], places[to[2]], places[to[3]]);
  }

  // The links with each weight times factor(particle, other).
  template <class Factor>
  void reweigh(NeighbourLists& copy, const Factor& factor) const {
    copy = links;
    parallel_for(size(), kChunk, [&](std::size_t i) {
      for (NeighbourBlock& block : copy.of(i)) {
        for (int lane = 0; lane < 4; ++lane) block.weights[lane] *= factor(i, block.others[lane]);
      }
    });
  }

  NeighbourLists links;
  Boundary boundary;

  // By particle.
  std::vector<CellKey> keys;
  std::vector<Place> places;
  std::vector<float> masses;
  std::vector<Float4> velocities;
  std::vector<float> densities;  // 1 at rest
  std::vector<float> exposures;  // from 0 within the liquid to 1 at its free surface
  std::vector<Float4> gaps;      // outward; the last lane is the weight of a link to the air
  std::vector<Tensor> velocity_gradients;
  std::vector<float> strain_rates;
  std::vector<Symmetric> gradient_corrections, divergence_corrections;
  std::vector<Float3> shifts;

 private:
  using Cuts = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  struct Sums;

  void find_walls(std::size_t chunk, const Particles& particles, const Setting& setting, Cuts& cuts);
  void cut_strangers(const Particles& particles, const LiquidScene& scene);
  Sums weigh_links(std::size_t i);
  void close_cell(std::size_t i, const Sums& sums, const KickUnits& units, Particle& particle);
  void measure(std::size_t begin, std::size_t end, const KickUnits& units, Particles& particles);
};

}  // namespace kiln::liquid
