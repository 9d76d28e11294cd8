// The parts of a layer that the three layouts share.
#pragma once

#include "io/export/body_animation.h"
#include "io/export/deformation.h"
#include "io/export/usd/usd_materials.h"

namespace kiln {

inline const std::string kUsdRoot = "kiln";

// What lies between the motion of a body and the prim that it was imported from.
struct OverrideFrames {
  bool resets = false;  // the prim takes no account of its parents
  Affine from_scene;    // to the frame of its parent, or with that to the stage's world
  Affine to_body;       // from the prim's frame to that of the body's pivot
};

class UsdStage : public UsdaWriter {
 public:
  UsdStage(AtomicFile& file, const Shot& shot, const ExportOptions& options);

  const Shot& shot() const { return shot_; }
  const std::string& body_name(BodyId body) const { return body_names_[body]; }
  const std::string& time_code(std::size_t sample) const { return time_codes_[sample].text; }

  void write_header(const std::string& default_prim) { write_header(default_prim, metres_in(shot_.unit), shot_.up); }
  void write_header(const std::string& default_prim, double metres, UpAxis up);

  // These go directly under the root prim: first the meshes that bodies refer to, and last the materials that were
  // bound, whose textures are then put beside the layer.
  void write_shapes(double plane_half_size, const std::function<bool(BodyId)>& has_mesh);
  void write_materials();

  void open_bound_prim(std::string_view heading, const std::string& name, const std::string& display_name);

  // The open prim's material; and that with its displayColor.
  void bind(const FaceMaterial& shown) { set("rel material:binding", materials_.target_of(shown)); }
  void write_colour(const FaceMaterial& shown);

  // The same for a Mesh that is made of `material`, and then its GeomSubsets. Their faces and any vertex colours are
  // those of `own_mesh`, or else of the shape that the prim refers to.
  void write_bindings(const UsedSlots& slots, std::uint32_t material, const RenderMesh* own_mesh);

  // The Mesh prim of a body or a prototype.
  void write_mesh_reference(const ShotBody& body);

  // An Xform with its mesh for each of the recorder's bodies, in a scope.
  void write_bodies(AnimationRecorder& recorder);

  // A body's transform, visibility and state. With `overriding`, the transform takes no account of the prim's parents,
  // and its operations have names of their own, so that their types cannot clash with those of a weaker layer. The
  // prim's own xformOp:scale stays, unless `frames` say all that there is to the transform.
  void write_motion(UsdaWriter& to, const ShotBody& body, const BodyAnimation& animation, bool overriding,
                    const OverrideFrames* frames = nullptr) const;

 private:
  void write_shape(std::uint32_t shape, double plane_half_size);
  void write_deformation(const ShownShape& shown);
  void write_subset_faces(const std::string& indices);

  const Shot& shot_;
  ShownGeometry geometry_;
  UsdMaterials materials_;
  UsdTextureFiles textures_;
  std::map<std::uint32_t, UsedSlots> slots_;  // by shape
  std::vector<std::string> body_names_;
  std::vector<TimeCode> time_codes_;
};

}  // namespace kiln
