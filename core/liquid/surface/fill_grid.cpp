#include "core/liquid/surface/fill_grid.h"

namespace kiln::liquid {
namespace {

constexpr int kFootprint = 5;        // nodes along each axis that a particle reaches: 4 spacings / kNodeSpacing
constexpr float kLoneFill = 0.135F;  // a particle's own, and a little: that of another 1.5 spacings away

// The cubic B-spline. Its copies on a lattice add up to 1 exactly, so still liquid comes out flat.
Float4 b_spline(Float4 x) {
  const Float4 size = positive_part(x) + positive_part(-x), outer = positive_part(2 - size),
               inner = positive_part(1 - size);
  return (outer * outer * outer - 4 * inner * inner * inner) * (1 / 6.0F);
}

// What is thin would not fill the grid by half, and would vanish. So a particle with this fill around it counts for
// more. The line is fitted to give their true volumes to a lone drop, a thread and a sheet, which have 0.11, 0.23 and
// 0.48.
float volume_for(float fill) { return std::max(0.29F / fill + 0.44F, 1.0F); }

CellKey step_to(int corner) {
  return (corner & 1) * kCellStrides[0] + (corner >> 1 & 1) * kCellStrides[1] + (corner >> 2) * kCellStrides[2];
}

}  // namespace

struct FillGrid::Footprint {
  CellKey home = 0;
  Node first{};  // from the home's first
  Vec3 offset;   // of that node from the particle, in nodes

  bool reaches(int corner) const {
    const auto along = [&](int axis) { return (corner >> axis & 1) == 0 || first[axis] + kFootprint > kBlock; };
    return along(0) && along(1) && along(2);
  }

  // By node, and then by axis.
  std::array<Float4, kFootprint> weights() const {
    std::array<Float4, kFootprint> all{};
    for (int k = 0; k < kFootprint; ++k) all[k] = b_spline(to_float4((offset + splat(k)) * kNodeSpacing));
    return all;
  }
};

FillGrid::Footprint FillGrid::footprint_of(const Vec3& position) const {
  constexpr double kFarthest = kBlock * static_cast<double>(kCellStrides[1] - 2);
  Footprint footprint;
  for (int axis = 0; axis < 3; ++axis) {
    const double place = std::min(position[axis] * (1 / node_spacing_) - first_node_[axis], kFarthest);
    const auto low = static_cast<CellKey>(std::floor(place + 0.5)) - kFootprint / 2, home = (low - 1) / kBlock;
    footprint.home += home * kCellStrides[axis];
    footprint.first[axis] = static_cast<int>(low - home * kBlock);
    footprint.offset[axis] = static_cast<double>(low) - place;
  }
  return footprint;
}

void FillGrid::make_blocks(std::span<const Vec3> positions) {
  homes_.resize(positions.size());
  reached_.resize(positions.size());
  parallel_for(positions.size(), 8 * kChunk, [&](std::size_t i) {
    const Footprint footprint = footprint_of(positions[i]);
    homes_[i] = {footprint.home, i};
    for (int corner = 0; corner < 8; ++corner) reached_[i] |= footprint.reaches(corner) ? 1 << corner : 0;
  });
  sort_in_parallel(homes_);
  for (std::size_t k = 0; k < homes_.size();) {
    const CellKey home = homes_[k].first;
    unsigned corners = 0;
    for (; k < homes_.size() && homes_[k].first == home; ++k) corners |= reached_[homes_[k].second];
    for (int corner = 0; corner < 8; ++corner) {
      if ((corners >> corner & 1) != 0) keys_.push_back(home + step_to(corner));
    }
  }
  std::ranges::sort(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  blocks_.resize(keys_.size());
  cubes_.resize(keys_.size());
  parallel_for(keys_.size(), kChunk, [&](std::size_t block) {
    for (int corner = 0; corner < 8; ++corner) {
      const CellKey key = keys_[block] + step_to(corner);
      const auto found = std::ranges::lower_bound(keys_, key);
      cubes_[block][corner] = found != keys_.end() && *found == key ? found - keys_.begin() : kNone;
    }
  });
}

// Each block gathers from the eight homes that can reach it.
void FillGrid::spread(std::span<const Vec3> positions, const std::vector<float>& volumes) {
  const auto add = [](const Footprint& footprint, int corner, float volume, Block& block) {
    const auto weights = footprint.weights();
    Node first{}, low{}, high{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = footprint.first[axis] - (corner >> axis & 1) * kBlock;
      low[axis] = std::max(-first[axis], 0);
      high[axis] = std::min(kBlock - first[axis], kFootprint);
    }
    for (int z = low[2]; z < high[2]; ++z) {
      for (int y = low[1]; y < high[1]; ++y) {
        const float weight = volume * weights[z][2] * weights[y][1];
        const int row = first[0] + (first[1] + y + (first[2] + z) * kBlock) * kBlock;
        for (int x = low[0]; x < high[0]; ++x) block[row + x] += weight * weights[x][0];
      }
    }
  };
  parallel_for(keys_.size(), kBlocksInATask, [&](std::size_t block) {
    for (int corner = 0; corner < 8; ++corner) {
      const CellKey home = keys_[block] - step_to(corner);
      for (auto one = std::ranges::lower_bound(homes_, std::pair(home, 0U)); one != homes_.end() && one->first == home;
           ++one) {
        const std::uint32_t i = one->second;
        if ((reached_[i] >> corner & 1) != 0 && volumes[i] != 0)
          add(footprint_of(positions[i]), corner, volumes[i], blocks_[block]);
      }
    }
  });
}

float FillGrid::fill_around(const Vec3& position) const {
  const Footprint footprint = footprint_of(position);
  const auto& [x0, y0, z0] = footprint.first;
  const std::size_t block = std::ranges::lower_bound(keys_, footprint.home) - keys_.begin();
  // Where even the middle is nearly full, the rest need not be read.
  if (const float middle = at(block, {x0 + 2, y0 + 2, z0 + 2}); middle > 0.95F) return middle;
  const auto weights = footprint.weights();
  float fill = 0;
  for (int z = 0; z < kFootprint; ++z) {
    for (int y = 0; y < kFootprint; ++y) {
      for (int x = 0; x < kFootprint; ++x)
        fill += at(block, {x0 + x, y0 + y, z0 + z}) * weights[x][0] * weights[y][1] * weights[z][2];
    }
  }
  return fill * static_cast<float>(kNodeSpacing * kNodeSpacing * kNodeSpacing);
}

FillGrid::FillGrid(std::span<const Vec3> positions, double spacing) : node_spacing_(kNodeSpacing * spacing) {
  // The nodes stay where they are in the world from frame to frame, so that a still surface does too.
  Vec3 low = positions[0];
  for (const Vec3& position : positions) low = min(low, position);
  low = low / node_spacing_;
  first_node_ = Vec3{std::floor(low.x), std::floor(low.y), std::floor(low.z)} - splat(2 * kBlock);
  make_blocks(positions);
  std::vector<float> volumes(positions.size(), 1);
  spread(positions, volumes);
  parallel_for(positions.size(), kChunk, [&](std::size_t k) {
    const std::uint32_t i = homes_[k].second;
    const float fill = fill_around(positions[i]);
    volumes[i] = fill < kLoneFill ? -1 : volume_for(fill) - 1;
  });
  for (std::uint32_t i = 0; i < volumes.size(); ++i) {
    if (volumes[i] < 0) drops_.push_back(i);
  }
  spread(positions, volumes);
}

Vec3 FillGrid::origin_of(std::size_t block) const {
  const auto along = [&](int axis) { return static_cast<double>(cell_along(keys_[block], axis)) * kBlock; };
  return (first_node_ + Vec3{along(0), along(1), along(2)}) * node_spacing_;
}

}  // namespace kiln::liquid
