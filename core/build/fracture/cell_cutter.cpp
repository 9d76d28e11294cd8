#include "core/build/fracture/cell_cutter.h"

#include "core/base/parallel.h"
#include "core/geometry/tessellate.h"

namespace kiln {

CellCutter::CellCutter(std::vector<ConvexCell> cells, double least_volume)
    : cells_(std::move(cells)), least_volume_(least_volume) {
  std::vector<Aabb> boxes;
  // Grown, so that the cuts along these boxes leave no trace in a cell.
  for (const ConvexCell& cell : cells_) boxes.push_back(grown(cell.bounds, 1e-3 * length(cell.bounds.size())));
  tree_.build(boxes);
}

CellCutter::Components CellCutter::cut(const Part& part) const {
  Components components(cells_.size());
  cut(make_piece(tessellate({{part}}).mesh), 0, components);
  return components;
}

// Hands each half of the cells only the part of the solid around them, so no cell has to cut the whole of a big mesh.
void CellCutter::cut(Piece piece, std::uint32_t node_index, Components& components) const {
  const Bvh::Node& node = tree_.nodes()[node_index];
  for (int axis = 0; axis < 3; ++axis) {
    trim(piece, {kIdentity.column(axis), node.box.high[axis]});
    trim(piece, {-kIdentity.column(axis), -node.box.low[axis]});
  }
  if (piece.faces.empty()) return;
  if (!node.is_leaf()) {
    parallel_tasks(2,
                   [&](std::size_t half) { cut(piece, half == 0 ? node_index + 1 : node.second_child, components); });
    return;
  }
  for (const CuttingPlane& wall : cells_[node.item].walls) trim(piece, wall);
  components[node.item] = components_of(piece, least_volume_);
}

}  // namespace kiln
