// A liquid's density, pressure and velocity at any point.
#pragma once

#include <deque>

#include "core/liquid/boundary/solids.h"
#include "core/liquid/neighbours/cell_grid.h"

namespace kiln::liquid {

// In the scene's units. All are 0 where no particle is within two spacings, or a wall hides them.
struct FieldSample {
  double fill = 0;  // the share of the space around the point that is liquid: 1 within, and a half at its surface
  double density = 0, pressure = 0;
  Vec3 velocity;
};

class Fields {
 public:
  // The scene must outlive it.
  explicit Fields(const SceneDescription& scene) : scene_(scene) {}

  // A pressure is the mean of the last few kicks, since each takes the whole impulse of the particles that strike in
  // it.
  void add_kick(Particles particles);

  // The colliders of the bodies, which stand still, must outlive its use.
  void set_present(Particles particles, const std::vector<Obstacle>& bodies);

  FieldSample at(const Vec3& point) const;

 private:
  struct Instant {
    Particles particles;
    std::vector<CellKey> keys;
  };

  Instant sorted(Particles particles) const;
  FieldSample sample_of(const Instant& instant, const Vec3& point, std::span<const Piece> pieces) const;

  const SceneDescription& scene_;
  std::deque<Instant> kicks_;
  Instant present_;
  std::optional<Solids> solids_;
};

}  // namespace kiln::liquid
