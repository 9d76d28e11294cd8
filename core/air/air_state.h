#pragma once

#include "core/air/advection.h"
#include "core/air/poisson.h"
#include "core/math/twist.h"

namespace kiln::air {

// The lanes of what the air carries. Lift is the share of gravity by which it is lighter than still air.
enum Lane : std::uint8_t { kDensity, kHeat, kLift, kFuel };

// Less than this of all four is nothing: it is dropped, and holds no tile.
inline constexpr Float4 kTrace{5e-3F, 6, 0.02F, 0.01F};

// A puff, as the air takes it up.
struct Puff {
  Vec3 position;
  double radius = 0;
  Vec3 velocity;                    // of its throw, and of the turbulence at its source
  std::array<float, 4> contents{};  // by lane
  bool is_leaving = false;          // so that it takes away what is there, and gives nothing
};

// All that changes. Fields have one tile more than there are keys.
struct AirState {
  double cell_size = 0;
  double time = 0;     // of the fields
  double fastest = 0;  // of the air with the wind, along any axis
  std::vector<TileKey> keys;
  Field velocity{1};       // beside the wind, in the scene's unit
  Field face_velocity{1};  // the same, through each cell's three low faces, where it has no divergence
  Field contents{1};
  Scalars pressure{1};    // over the density and the cell size, in the last step
  Field acceleration{1};  // that it gives
  std::vector<TileWind> winds;
  std::vector<Puff> puffs;                       // given since
  std::vector<std::pair<BodyId, Twist>> pushes;  // rising: the accelerations of bodies, if it pushes any
};

}  // namespace kiln::air
