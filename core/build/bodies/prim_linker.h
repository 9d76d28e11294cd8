// Finds the prim that a layer of overrides must change to show an imported body.
#pragma once

#include "core/build/bodies/prefabs.h"
#include "core/scene/prim_links.h"

namespace kiln {

// For a file that is no USD stage, it gives no links. The ids of bodies and stages are left to be filled.
class PrimLinker {
 public:
  explicit PrimLinker(const Rig& rig);

  bool has_prims() const { return !meshes_below_.empty(); }
  StageImport stage(const spec::Import& entry, double start, const Affine& to_scene) const;

  // `to_body` takes the rig's frame to that of the body's pivot, with the file at `time`.
  std::vector<PrimLink> links_of(const Prefab& prefab, const Affine& to_body, std::optional<double> time,
                                 bool deforms) const;
  std::vector<PrimLink> links_of_skins(std::span<const std::uint32_t> nodes) const;  // of a ragdoll

 private:
  std::uint32_t handle_of(std::uint32_t node) const;
  std::uint32_t outermost_point(std::uint32_t node) const;
  PrimLink link_to(std::uint32_t node) const;

  const Rig& rig_;
  const std::vector<MeshFile::Node>& nodes_;

  // By node.
  std::vector<std::uint32_t> meshes_below_;  // with its own
  std::vector<std::uint32_t> places_;        // among its parent's children
  std::vector<bool> is_animated_;            // in its parent's frame
};

}  // namespace kiln
