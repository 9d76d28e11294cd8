// The shapes of a file's colliders, each in the frame of its body's pivot.
#pragma once

#include "core/build/bodies/import.h"
#include "core/geometry/mass_properties.h"
#include "core/scene/physics_file.h"

namespace kiln {

struct PlacedCollider {
  const PhysicsFile::Collider* given = nullptr;
  Affine placement;   // from its node's frame, in the file's unit and axes
  SharedShape shape;  // equal colliders in equal places share it
};

class ColliderShapes {
 public:
  ColliderShapes(Import& import, MeshTable& meshes, double metres)
      : import_(import), meshes_(meshes), metres_(metres) {}

  // `stretch` is that of the owner's root. There is no shape if the collider is scaled to nothing.
  PlacedCollider place(const PhysicsFile::Collider& given, const ImportedNode& owner, const Mat3& stretch,
                       const ShapeRequest& request);

  SharedShape compound_of(std::span<const PlacedCollider* const> colliders);
  const MassProperties& mass_of(const SharedShape& shape);

 private:
  SharedShape mesh_shape(const PhysicsFile::Collider& given, const ImportedNode& owner, const Mat3& stretch,
                         const ShapeRequest& request);

  Import& import_;
  MeshTable& meshes_;
  double metres_;                             // in the scene's unit
  std::map<std::string, SharedShape> known_;  // by all that they depend on
  std::map<SharedShape, MassProperties> masses_;
};

}  // namespace kiln
