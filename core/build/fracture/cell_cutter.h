#pragma once

#include "core/build/fracture/components.h"
#include "core/build/fracture/voronoi.h"
#include "core/geometry/bvh.h"
#include "core/geometry/shape.h"

namespace kiln {

// Cuts solids into what each of some convex cells holds of them.
class CellCutter {
 public:
  // What has no more than `least_volume` is left out.
  CellCutter(std::vector<ConvexCell> cells, double least_volume);

  using Components = std::vector<std::vector<SolidComponent>>;  // by cell

  Components cut(const Part& part) const;

  std::span<const ConvexCell> cells() const { return cells_; }
  std::span<const CuttingPlane> walls_of(std::size_t cell) const { return cells_[cell].walls; }

 private:
  void cut(Piece piece, std::uint32_t node_index, Components& components) const;

  std::vector<ConvexCell> cells_;
  double least_volume_;
  Bvh tree_;
};

}  // namespace kiln
