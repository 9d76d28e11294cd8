// What became of each deformable, set of particles and liquid in the frames of a bake.
#pragma once

#include <optional>

#include "core/frame/shot.h"

namespace kiln {

struct DeformableTally {
  std::string name;
  DeformableKind kind = DeformableKind::kCloth;
  std::size_t points = 0, triangles = 0;  // before it tears
  std::size_t splits = 0;
  std::optional<double> first_torn_frame;
  double largest_pin_force = 0, largest_pin_force_frame = 0;  // N
  Vec3 last_pin_force;
  bool asleep_at_end = false, present_at_end = true;
};

struct ParticleTally {
  std::string name;
  ParticleKind kind = ParticleKind::kPlain;
  std::size_t most = 0, at_end = 0;
  double most_frame = 0;
  std::optional<std::size_t> most_surface_triangles;
};

struct ObjectTally {
  std::vector<DeformableTally> deformables;
  std::vector<ParticleTally> particles;

  void add(const Frame& frame, const Shot& shot);
};

// For people: the kind, and a line about each object that begins with its name.
std::vector<std::pair<std::string, std::string>> tally_rows(const ObjectTally& tally);

}  // namespace kiln
