// A preconditioner for the pressure, so that the iterations do not grow with the liquid's size. It is Jacobi's on the
// particles, plus a V-cycle over the cells that they are sorted into, which each level joins eight at a time: Vanek,
// Mandel and Brezina 1996, "Algebraic multigrid by smoothed aggregation", without the smoothing.
#pragma once

#include "core/liquid/neighbours/neighbour_lists.h"

namespace kiln::liquid {

class Multigrid {
 public:
  // A matrix that has minus the links' weights, and on its diagonal their sum plus the grounding.
  struct Level {
    std::size_t size() const { return keys.size(); }
    std::span<const std::uint32_t> children_of(std::size_t cell) const {
      return std::span(children).subspan(starts[cell], starts[cell + 1] - starts[cell]);
    }

    std::vector<CellKey> keys;
    std::vector<std::uint32_t> starts, children;  // its cells' members in the level below
    std::vector<std::uint32_t> parents;           // by such a member
    NeighbourLists links;
    std::vector<float> grounding, diagonal;
    std::vector<float> wanted, solution, scratch;
  };

  void build(const std::vector<CellKey>& keys, const NeighbourLists& links, const std::vector<float>& grounding);

  // Gives a correction for each of the cells.
  const std::vector<float>& correct(const std::vector<float>& residuals);

  // The particles' cells.
  const Level& cells() const { return levels_[0]; }

 private:
  void cycle(std::size_t depth, const std::vector<float>& finer_residuals);

  std::vector<Level> levels_;
  std::size_t depth_ = 0;
};

}  // namespace kiln::liquid
