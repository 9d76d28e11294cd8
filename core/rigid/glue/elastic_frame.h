// The stresses in a cluster's bonds. Rigid bonds could share a load in many ways, so each is taken to be a thin elastic
// layer between rigid pieces (a rigid-body-spring model), as thick as their centres are apart, and equally stiff in
// tension and shear. The answer is then unique, and does not depend on the modulus, which is taken as 1.
#pragma once

#include "core/math/block_cholesky.h"
#include "core/rigid/glue/cluster.h"

namespace kiln {

// The traction of b on a at the point `arm` from a seam's centroid is stress.at(arm). For a crack, it is what a bond
// would feel there.
using SeamStress = Twist;

class ElasticFrame {
 public:
  explicit ElasticFrame(const Cluster& cluster);

  // By seam. The loads are by piece, and in balance unless the cluster is held. `slips` is empty, or gives by seam how
  // far its immovable end has moved, at the centroid.
  std::vector<SeamStress> stresses(std::span<const Wrench> loads, std::span<const Twist> slips = {});

  // The greatest stress over a bond's outline, as a share of its strength; and a quick bound on that.
  double utilisation(std::size_t seam, const SeamStress& stress) const;
  double utilisation_bound(std::size_t seam, const SeamStress& stress) const;

  // The mean tension across a seam, as a share of the strength that its glue has or had.
  double tension(std::size_t seam, const SeamStress& stress) const;

 private:
  struct Layer {
    Seam seam;
    const BondSection* section = nullptr;
    Vec3 arm_a, arm_b, normal;
    double inverse_thickness = 0, inverse_strength = 0;
    double radius = 0, friction = 0;

    // Of the stress at the centroid and of its gradient: the force and the torque that they add up to.
    Mat3 force_matrix() const;
    Mat3 torque_matrix() const;
  };

  // A bond to an anchor, and those beside it that face the same way.
  struct Footing {
    struct Part {
      std::uint32_t seam = 0;
      Vec3 arm;  // from the centroid of them all
    };

    std::vector<Part> parts;  // the bond's own is the first
    double area = 0;
    Mat3 inverse_moments;
  };

  void assemble(std::size_t pieces, bool is_held, double shift);
  void find_footings(const Cluster& cluster);
  void smooth_footings(std::span<SeamStress> stresses) const;
  void add_slips(std::span<const Twist> slips);

  std::vector<Layer> layers_;  // by seam
  std::vector<Footing> footings_;
  BlockCholesky matrix_;
  std::vector<Vec6> solution_;
};

}  // namespace kiln
