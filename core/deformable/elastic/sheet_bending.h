#pragma once

#include "core/deformable/elastic/elastic.h"
#include "core/deformable/elastic/hinges.h"
#include "core/deformable/elastic/sheet_edges.h"

namespace kiln {

// The bending of a sheet, from a shape operator on each triangle with normals at the middles of its edges: Grinspun et
// al. 2006, "Computing Discrete Shape Operators on General Meshes". Here those normals are not unknowns, but follow
// from the hinge angles.
//
// A triangle of area A takes a share s of the angle at each edge, in proportion to its area, and so has the curvature S
// = sum of s e n n' / A, for edges of length e and outward direction n. It stores A B |S|^2 / 2. Springs on the angles
// alone would be up to a third too soft, depending on the pattern of the mesh.
//
// Where a cloth is flat at rest and hardly stretches, the Hessian is constant and the same along each axis: Bergou et
// al. 2006, "A Quadratic Bending Model for Inextensible Surfaces". Only curved patches and creases need whole blocks.
class SheetBending : public Elastic {
 public:
  // A triangle whose corners are all `pinned` is a clamp: all the bending at its edges is on the other side.
  // A cloth's `follows_membrane`: its terms are added right after those, and may add to their blocks.
  SheetBending(std::span<const Vec3> rest, std::span<const Triangle> triangles, std::span<const SheetEdge> edges,
               const std::vector<bool>& pinned, double stiffness, double mass_per_area, bool rests_flat,
               double damping_time, bool follows_membrane);

  double begin(const DeformableState& state) override;
  void add_terms(const DeformableState& state, const Trial& trial, const Terms& terms) const override;

 private:
  // A triangle with its neighbours. Side k runs from corner k to the next.
  struct Patch {
    std::array<std::uint32_t, 6> points{};  // the corners, then the far corner beyond each side
    std::array<std::uint32_t, 3> hinges{kNone, kNone, kNone};
    std::array<std::array<std::uint8_t, 4>, 3> places{};  // of each hinge's points among these
    Mat3 stiffness;                                       // between the angles of the hinges
    double mass = 0;
    bool is_flat = true;  // at rest
  };
  void find_flat_hessian(std::span<const Vec3> rest, std::span<const SheetEdge> edges);
  void add_flat_hessian(double stiffer, const Terms& terms) const;
  void add_hessian(const Patch& patch, double stiffer, double slow, const Terms& terms) const;

  mutable Hinges hinges_;
  std::vector<Patch> patches_;
  std::vector<std::uint32_t> curved_;  // the patches that are not flat at rest

  // The Hessian of the others, and the squared frequency of their stiffest mode.
  SparseRows links_, others_;  // the edges, below the diagonal; and the rest
  std::vector<float> other_values_;
  std::vector<double> own_values_, link_values_;
  double top_frequency_squared_ = 0;
  double damping_time_;
};

}  // namespace kiln
