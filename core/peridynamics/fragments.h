// From broken bonds to the pieces that they leave, and to the cracks between those.
#pragma once

#include "core/peridynamics/solid.h"

namespace kiln::peridynamics {

// By point: its piece, from 0 for the one with the most points. What has fewer than `fewest_points` is lumped with its
// neighbours, and so is more if there would be over `most_pieces`.
std::vector<std::uint32_t> label_pieces(const BrittleSolid& solid, std::size_t fewest_points, std::size_t most_pieces);

// A small flat part of a crack.
struct CrackPatch {
  Vec3 centre, normal;  // the normal is from a to b
  std::uint32_t a = 0, b = 0;
};

// They lie about one and a half spacings apart, on a smooth fit to the lattice's steps.
std::vector<CrackPatch> crack_patches(const Lattice& lattice, std::span<const std::uint32_t> labels);

// Points that line each side of the cracks at a depth of two or three spacings, about as far apart.
std::vector<std::uint32_t> points_lining_cracks(const Lattice& lattice, std::span<const std::uint32_t> labels);

}  // namespace kiln::peridynamics
