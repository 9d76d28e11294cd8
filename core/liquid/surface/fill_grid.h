// Each particle spreads its volume over a sparse grid, which is then 1 within the liquid and a half at its surface.
#pragma once

#include <array>
#include <span>

#include "core/liquid/neighbours/cell_grid.h"

namespace kiln::liquid {

class FillGrid {
 public:
  static constexpr int kBlock = 8;             // nodes along each axis of a block
  static constexpr double kNodeSpacing = 0.8;  // in particle spacings; chosen as a trade between detail and triangles
  static constexpr std::size_t kBlocksInATask = 16;

  using Node = std::array<int, 3>;
  using Block = std::array<float, std::size_t{kBlock} * kBlock * kBlock>;

  FillGrid(std::span<const Vec3> positions, double spacing);

  // The blocks also hold the nodes just below those that are reached, so every cube that the surface crosses has its
  // lowest corner in one.
  std::size_t size() const { return keys_.size(); }
  Vec3 origin_of(std::size_t block) const;
  double node_spacing() const { return node_spacing_; }

  // The particles that are far from all others, and that the grid leaves out.
  const std::vector<std::uint32_t>& drops() const { return drops_; }

  // A block and the seven above it, as the corners of a cube are numbered; kNone for one that is missing.
  const std::array<std::uint32_t, 8>& cube_of(std::size_t block) const { return cubes_[block]; }

  // Of a node that is counted from a block's first, and lies within that cube.
  static int corner_of(const Node& node) { return node[0] / kBlock + node[1] / kBlock * 2 + node[2] / kBlock * 4; }
  static int slot_of(const Node& node) {
    return node[0] % kBlock + (node[1] % kBlock + node[2] % kBlock * kBlock) * kBlock;
  }
  float at(std::size_t block, const Node& node) const {
    const std::uint32_t holder = cubes_[block][corner_of(node)];
    return holder == kNone ? 0 : blocks_[holder][slot_of(node)];
  }

 private:
  struct Footprint;

  Footprint footprint_of(const Vec3& position) const;
  void make_blocks(std::span<const Vec3> positions);
  void spread(std::span<const Vec3> positions, const std::vector<float>& volumes);
  float fill_around(const Vec3& position) const;

  double node_spacing_;
  Vec3 first_node_;                    // from which keys count; in nodes
  KeyOrder homes_;                     // of the particles: the lowest block that each needs
  std::vector<std::uint8_t> reached_;  // by particle: a bit for each block of that one's cube
  std::vector<CellKey> keys_;
  std::vector<std::array<std::uint32_t, 8>> cubes_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> drops_;
};

}  // namespace kiln::liquid
