#include "core/liquid/neighbours/neighbour_lists.h"

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

// The kernel is below 1e-7 beyond this, and a lattice at rest has particles at the very edge of its support.
constexpr float kSquaredReach = 3.96F;

using Float8 = float __attribute__((vector_size(32)));
using Int8 = std::int32_t __attribute__((vector_size(32)));

// For each set of eight bits, the lanes that are set, and how many they are.
struct LaneLists {
  std::array<std::array<std::int32_t, 8>, 256> lanes{};
  std::array<std::uint8_t, 256> counts{};
};

constexpr LaneLists kLaneLists = [] {
  LaneLists lists;
  for (int bits = 0; bits < 256; ++bits) {
    for (int lane = 0; lane < 8; ++lane) {
      if ((bits >> lane & 1) != 0) lists.lanes[bits][lists.counts[bits]++] = lane;
    }
  }
  return lists;
}();

// The particles of the 27 cells around one, gathered for work in lanes.
class Candidates {
 public:
  Candidates(const std::vector<Place>& places, const std::vector<CellKey>& keys, std::size_t first)
      : places_(places), keys_(keys) {
    for (unsigned row = 0; row < 9; ++row)
      begins_[row] = ends_[row] = std::ranges::lower_bound(keys, row_beside(keys[first], row)) - keys.begin();
  }

  // To the cell of this particle. They must come in rising order.
  void move_to(std::size_t particle) {
    std::size_t most = 9 + kRunsInAWord;
    for (unsigned row = 0; row < 9; ++row) {
      const CellKey first = row_beside(keys_[particle], row);
      while (begins_[row] < keys_.size() && keys_[begins_[row]] < first) ++begins_[row];
      while (ends_[row] < keys_.size() && keys_[ends_[row]] < first + 3) ++ends_[row];
      most += (ends_[row] - begins_[row]) / 8;
    }
    if (runs_.size() < most) {
      runs_.resize(2 * most);
      hits_.resize(16 * most);
    }
    origin_ = places_[particle];
    count_ = 0;
    for (unsigned row = 0; row < 9; ++row) {
      if (row == 4) own_row_ = count_;
      for (std::size_t first = begins_[row]; first < ends_[row]; first += 8) set(runs_[count_++], first, ends_[row]);
    }
    for (; count_ % kRunsInAWord != 0; ++count_) runs_[count_].x.fill(kFarAway);
  }

  // Of a particle of that cell.
  void link(std::size_t particle, std::vector<NeighbourBlock>& blocks) {
    Run& own_run = runs_[own_row_ + (particle - begins_[4]) / 8];
    const std::size_t lane = (particle - begins_[4]) % 8;
    const float x = own_run.x[lane], y = own_run.y[lane], z = own_run.z[lane];
    std::int32_t* hit = hits_.data();
    for (const Run* word = runs_.data(); word != runs_.data() + count_; word += kRunsInAWord) {
      Int8 bits{};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kRunsInAWord; ++k) {
        const Float8 dx = __builtin_bit_cast(Float8, word[k].x) - x, dy = __builtin_bit_cast(Float8, word[k].y) - y,
                     dz = __builtin_bit_cast(Float8, word[k].z) - z;
        bits |= (dx * dx + dy * dy + dz * dz < kSquaredReach) & (Int8{1, 2, 4, 8, 16, 32, 64, 128} << (8 * k));
      }
      Int4 half = __builtin_shufflevector(bits, bits, 0, 1, 2, 3) | __builtin_shufflevector(bits, bits, 4, 5, 6, 7);
      half |= __builtin_shufflevector(half, half, 2, 3, 0, 1);
      auto found = static_cast<std::uint32_t>(half[0] | half[1]);
      if (const auto own = static_cast<std::size_t>(&own_run - word); own < kRunsInAWord)
        found &= ~(1U << (8 * own + lane));
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kRunsInAWord; ++k, found >>= 8) {
        const Int8 others = __builtin_bit_cast(Int8, kLaneLists.lanes[found & 255]) + word[k].first;
        std::memcpy(hit, &others, sizeof others);
        hit += kLaneLists.counts[found & 255];
      }
    }
    std::fill_n(hit, 4, static_cast<std::int32_t>(particle));
    for (const std::int32_t* four = hits_.data(); four < hit; four += 4)
      blocks.push_back({Int4{four[0], four[1], four[2], four[3]}, Float4{}});
  }

 private:
  // Eight particles in a row, in spacings from the origin.
  struct Run {
    std::array<float, 8> x{}, y{}, z{};
    std::int32_t first = 0;
  };

  static constexpr std::size_t kRunsInAWord = 4;
  static constexpr float kFarAway = 1e6F;

  void set(Run& run, std::size_t first, std::size_t end) const {
    run.first = static_cast<std::int32_t>(first);
    for (std::size_t half = 0; half < 8; half += 4) {
      const auto at = [&](std::size_t k) { return places_[std::min(first + half + k, end - 1)]; };
      const Vectors4 offsets = offsets_between(origin_, at(0), at(1), at(2), at(3));
      const Int4 indices = Int4{0, 1, 2, 3} + static_cast<std::int32_t>(first + half);
      const Float4 x = indices < static_cast<std::int32_t>(end) ? offsets.x : Float4{} + kFarAway;
      std::memcpy(&run.x[half], &x, sizeof x);
      std::memcpy(&run.y[half], &offsets.y, sizeof x);
      std::memcpy(&run.z[half], &offsets.z, sizeof x);
    }
  }

  const std::vector<Place>& places_;
  const std::vector<CellKey>& keys_;
  std::array<std::size_t, 9> begins_{}, ends_{};  // by row
  Place origin_{};
  std::vector<Run> runs_;
  std::size_t count_ = 0, own_row_ = 0;  // of runs, and the first in the cell's own row
  std::vector<std::int32_t> hits_;
};

}  // namespace

KILN_HOT void NeighbourLists::find(std::size_t chunk, const std::vector<Place>& places,
                                   const std::vector<CellKey>& keys) {
  const std::size_t first = chunk * kChunk;
  Chunk& own = chunks_[chunk];
  own.blocks.clear();
  own.blocks.reserve(9 * kChunk);
  Candidates nearby(places, keys, first);
  for_each_cell(keys, first, std::min(first + kChunk, keys.size()), [&](std::size_t begin, std::size_t end) {
    nearby.move_to(begin);
    for (std::size_t i = begin; i < end; ++i) {
      nearby.link(i, own.blocks);
      own.starts[i - first + 1] = own.blocks.size();
    }
  });
}

void NeighbourLists::set(std::size_t particle, std::span<const NeighbourBlock> blocks) {
  Chunk& own = chunks_[particle / kChunk];
  if (particle % kChunk == 0) own.blocks.clear();
  own.blocks.insert(own.blocks.end(), blocks.begin(), blocks.end());
  own.starts[particle % kChunk + 1] = own.blocks.size();
}

void NeighbourLists::cut(std::uint32_t first, std::uint32_t second) {
  for (const auto& [from, to] : {std::pair{first, second}, std::pair{second, first}}) {
    for (NeighbourBlock& block : of(from)) {
      for (int lane = 0; lane < 4; ++lane) {
        if (block.others[lane] == static_cast<std::int32_t>(to)) block.others[lane] = static_cast<std::int32_t>(from);
      }
    }
  }
}

}  // namespace kiln::liquid
