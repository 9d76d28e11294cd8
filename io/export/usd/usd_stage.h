// The parts of a layer that the three layouts share.
#pragma once

#include "io/export/body_animation.h"
#include "io/export/deformation.h"
#include "io/export/usd/usda_writer.h"

namespace kiln {

inline const std::string kUsdRoot = "kiln";

class UsdStage : public UsdaWriter {
 public:
  UsdStage(AtomicFile& file, const Shot& shot, ShownGeometry geometry);

  const Shot& shot() const { return shot_; }
  const std::string& body_name(BodyId body) const { return body_names_[body]; }
  const std::string& time_code(std::size_t sample) const { return time_codes_[sample]; }

  void write_header(const std::string& default_prim);

  // The materials, and the meshes that bodies refer to. They go directly under the root prim.
  void write_library(double plane_half_size);

  void open_coloured_prim(std::string_view heading, const std::string& name, const std::string& display_name,
                          std::uint32_t material);

  // The Mesh prim of a body or a prototype.
  void write_mesh_reference(const ShotBody& body);

  // An Xform with its mesh for each of the recorder's bodies, in a scope.
  void write_bodies(AnimationRecorder& recorder);

  // A body's transform, visibility and state. With `overriding`, the transform takes no account of the prim's parents,
  // and its operations have names of their own, so that their types cannot clash with those of a weaker layer.
  void write_motion(const ShotBody& body, const BodyAnimation& animation, bool overriding);

 private:
  void write_material(std::uint32_t material);
  void write_colour(std::uint32_t material);
  void write_shape(std::uint32_t shape, double plane_half_size);
  void write_subset(const std::string& name, std::size_t first, std::size_t count, std::uint32_t material);
  void write_deformation(const Shape& shape, std::span<const DeformationKey> keys, double plane_half_size);

  const Shot& shot_;
  ShownGeometry geometry_;
  std::vector<std::string> body_names_, material_names_, time_codes_;
};

}  // namespace kiln
