// The stresses in all of a cluster's seams, from a linear elastic solve: see glue_layer.h.
#pragma once

#include "core/rigid/glue/glue_layer.h"

namespace kiln {

class ElasticFrame {
 public:
  explicit ElasticFrame(const Cluster& cluster);

  // By seam. The loads are by piece, and in balance unless the cluster is held. `slips` is empty, or gives by seam how
  // far its immovable end has moved, at the centroid.
  std::vector<SeamStress> stresses(std::span<const Wrench> loads, std::span<const Twist> slips = {});

  const GlueLayer& layer(std::size_t seam) const { return layers_[seam]; }

 private:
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

  std::vector<GlueLayer> layers_;  // by seam
  std::vector<Footing> footings_;
  BlockCholesky matrix_;
  std::vector<Vec6> solution_;
};

}  // namespace kiln
