// Makes the bodies of one prefab of a file with physics.
#pragma once

#include "core/build/physics/body_mass.h"
#include "core/build/physics/physics_import.h"
#include "core/build/physics/physics_surfaces.h"

namespace kiln {

inline constexpr double kStandInRadius = 0.1;  // m: of the shape of a body that nothing touches

// A body of kiln has one material and one filter, and either senses or collides. So a rigid body whose colliders differ
// in those becomes a body for each kind. They have one frame and one centre of mass, share the mass, and are welded.
struct BodyPortions {
  std::vector<PhysicsImport::Body> bodies;       // the first has the name and is shown; all are in the entry's frame
  std::vector<std::vector<std::uint32_t>> ends;  // by body: the nodes in `passing_nodes` that stand for it
  BodyMass mass;                                 // of the whole, if it is ever dynamic
};

class PortionMaker {
 public:
  PortionMaker(Import& import, const spec::Import& entry, SceneTables& tables, BuildContext& context);

  double size() const { return size_; }  // of the file's unit in the scene
  const std::vector<std::uint32_t>& carriers() const { return carriers_; }

  BodyPortions make(const ImportedNode& node);

 private:
  struct Portion {
    std::uint32_t trigger, material, filter;
    std::vector<std::uint32_t> ends;
    std::vector<const PlacedCollider*> colliders;
  };

  BodyDescription moving_body(const ImportedNode& node, const PhysicsFile::Body* given) const;
  std::vector<std::uint32_t> ends_above(std::uint32_t node) const;
  std::vector<Portion> portions_of(std::span<const PlacedCollider> colliders, const ImportedNode& node) const;
  void set_substance(const Portion& portion, const PlacedNode& placed, PhysicsImport::Body& made);
  std::string name_of(const Portion& portion, const ImportedNode& node, const BodyPortions& others) const;

  Import& import_;
  const MeshFile& file_;
  const PhysicsFile& physics_;
  SceneTables& tables_;
  BuildContext& context_;
  double size_;
  bool shows_colliders_;  // the file has nothing else to show
  ColliderShapes shapes_;
  FilterGroups filters_;
  std::vector<std::uint32_t> materials_, carriers_;
  std::set<std::uint32_t> ends_;
  std::map<std::uint32_t, const PhysicsFile::Body*> bodies_;                      // by node
  std::map<std::uint32_t, std::vector<const PhysicsFile::Collider*>> colliders_;  // by root
  SharedShape stand_in_;
};

}  // namespace kiln
