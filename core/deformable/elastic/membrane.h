#pragma once

#include "core/deformable/elastic/coloured_chunks.h"
#include "core/deformable/elastic/elastic.h"
#include "core/deformable/elastic/lanes.h"

namespace kiln {

// The warp and weft of one triangle: the columns of its deformation gradient. Each is a weighted sum of the corners,
// and has length 1 at rest.
struct Threads {
  Triangle points{};
  Vec3 warp_weights, weft_weights;
  double area = 0;

  Threads(std::span<const Vec3> rest, const Triangle& triangle, const Vec3& warp);

  Vec3 along(const Vec3& weights, std::span<const Vec3> x) const {
    return (x[points[1]] - x[points[0]]) * weights.y + (x[points[2]] - x[points[0]]) * weights.z;
  }
};

// The in-plane forces of cloth: springs on the length of the warp, on that of the weft, and on their dot product. These
// are the stretch and shear conditions of Baraff and Witkin 1998, "Large Steps in Cloth Simulation".
class Membrane : public Elastic {
 public:
  Membrane(const Cloth& cloth, std::span<const Vec3> rest, std::span<const Triangle> triangles, double damping_time);

  double begin(const DeformableState& state) override;
  void add_terms(const DeformableState& state, const Trial& trial, const Terms& terms) const override;
  double link_stiffness(const DeformableState& /*state*/) const override { return 4 * max_component(stiffness_); }

 private:
  // Four triangles, each with its points in rising order. Spare lanes have no area.
  struct Pack {
    std::array<LaneIndices, 3> points{};
    std::array<LaneIndices, 3> links{};  // into `links_`: of the corners 1 and 0, 2 and 0, and 2 and 1
    std::array<Lanes, 3> warp_weights, weft_weights;
    Lanes area;
    LaneVec3 start_strain;  // warp, weft and shear
  };
  struct Woven;

  double begin_packs(std::size_t begin, std::size_t end, std::span<const Vec3> points);
  void add_packs(std::size_t begin, std::size_t end, const Trial& trial, const Terms& terms) const;
  void add_hessian(const Pack& pack, const Woven& now, const LaneVec3& stiffness, const LaneVec3& tension) const;

  std::vector<Pack> packs_;
  ColouredChunks chunks_;
  SparseRows links_;
  mutable std::vector<WideMat3> link_blocks_, own_blocks_;  // its part of the last Hessian
  Vec3 stiffness_;                                          // of warp, weft and shear
  double damping_time_;
};

}  // namespace kiln
