// The prims of deformables, particles and liquids.
#pragma once

#include "io/export/points/deformable_recorder.h"
#include "io/export/points/particle_recorder.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {

class PointPrims {
 public:
  PointPrims(const AtomicFile& output, const Shot& shot, std::optional<double> key_error)
      : shot_(shot), key_error_(key_error), deformables_(output, shot), particles_(output, shot) {}

  void add(const Frame& frame);

  // All of them, in scopes that go directly under the root prim.
  void write(UsdStage& stage);

  // One, counted as in object_names, in place of a prim of the user's, which keeps its own material. A liquid is its
  // surface if it has one. The prim is left open.
  void write_over(UsdStage& stage, std::size_t object, const std::string& prim_name);

 private:
  void write_deformable(UsdStage& stage, std::size_t index, bool with_materials);
  void write_debris(UsdStage& stage, std::size_t index);
  void write_particles(UsdStage& stage, std::size_t index, bool as_instances);
  void write_surface(UsdStage& stage, std::size_t index);

  const Shot& shot_;
  std::optional<double> key_error_;
  DeformableRecorder deformables_;
  ParticleRecorder particles_;
};

}  // namespace kiln
