// Shapes to cut.
#pragma once

#include "core/build/fracture/fracture.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/topology.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing::solids {

inline Shape shape_of(const Primitive& primitive) { return {{{primitive}}}; }
inline Shape solid(TriangleMesh mesh) { return shape_of(Mesh{std::make_shared<TriangleMesh>(std::move(mesh)), true}); }
inline const Mesh& surface_of(const Fragment& fragment) {
  return std::get<Mesh>(fragment.display.parts.at(0).primitive);
}

// A cube of 2 with a hollow of 1.6.
inline Shape hollow_cube() {
  TriangleMesh mesh = tessellate(shape_of(cube_of(2))).mesh, hollow = tessellate(shape_of(cube_of(1.6))).mesh;
  std::ranges::for_each(hollow.triangles, flip);
  append(mesh, hollow);
  return solid(mesh);
}

// A tube that is wound `turns` times, and closes on itself like a ring if `rise` is 0.
inline Shape coil(int turns, double rise) {
  constexpr std::uint32_t kSides = 8, kSteps = 24;
  const std::uint32_t rings = turns * kSteps;
  TriangleMesh mesh;
  for (std::uint32_t i = 0; i < rings; ++i) {
    for (std::uint32_t j = 0; j < kSides; ++j) {
      const double around = 2.0 * i / kSteps, across = 2.0 * j / kSides, radius = 1 + 0.2 * math::cos_pi(across);
      mesh.vertices.push_back({radius * math::cos_pi(around), 0.2 * math::sin_pi(across) + rise * i / kSteps,
                               radius * math::sin_pi(around)});
      const std::uint32_t a = i * kSides + j, b = i * kSides + (j + 1) % kSides;
      const std::uint32_t c = (b + kSides) % (rings * kSides), d = (a + kSides) % (rings * kSides);
      if (rise == 0 || i + 1 < rings) mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
    }
  }
  for (std::uint32_t j = 2, last = (rings - 1) * kSides; rise != 0 && j < kSides; ++j) {
    mesh.triangles.insert(mesh.triangles.end(), {{0, j, j - 1}, {last, last + j - 1, last + j}});
  }
  return solid(mesh);
}

}  // namespace kiln::testing::solids
