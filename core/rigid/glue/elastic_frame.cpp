#include "core/rigid/glue/elastic_frame.h"

#include "core/base/parallel.h"

namespace kiln {
namespace {

// Rounding can leave no pivot for a piece that hangs by a sliver. The diagonal is then raised by this share, which is
// near rounding itself, and by a hundred times more at each further try.
constexpr double kFirstShift = 1e-14;

constexpr std::size_t kSeamChunk = 1024;

bool couples_pieces(const Seam& seam) {
  return seam.kind != SeamKind::kOpenCrack && seam.a != kNone && seam.b != kNone;
}

}  // namespace

ElasticFrame::ElasticFrame(const Cluster& cluster) : solution_(cluster.size()) {
  std::vector<NodePair> pairs;
  for (const Seam& seam : cluster.seams()) {
    if (couples_pieces(seam)) pairs.push_back({seam.a, seam.b});
  }
  parallel_for(2, pairs.size() > kSeamChunk ? 1 : 2, [&](std::size_t task) {
    if (task == 0) return matrix_.analyse(cluster.size(), pairs);
    layers_.reserve(cluster.seams().size());
    for (const Seam& seam : cluster.seams()) layers_.emplace_back(cluster, seam);
    if (cluster.whole().is_held) find_footings(cluster);
  });
  for (double shift = 0;; shift = std::max(kFirstShift, 100 * shift)) {
    assemble(cluster.size(), cluster.whole().is_held, shift);
    if (matrix_.factorise()) return;
    if (shift > 1) throw StepFailure{StepFailure::Kind::kNotFinite, cluster.whole().pieces[0].id};
  }
}

void ElasticFrame::assemble(std::size_t pieces, bool is_held, double shift) {
  matrix_.clear();
  std::size_t pair = 0;
  for (const GlueLayer& layer : layers_) {
    const Seam& seam = layer.seam;
    if (seam.kind == SeamKind::kOpenCrack) continue;
    if (seam.a != kNone) layer.add_stiffness(matrix_.diagonal(seam.a), layer.arm_a, layer.arm_a, 1);
    if (seam.b != kNone) layer.add_stiffness(matrix_.diagonal(seam.b), layer.arm_b, layer.arm_b, 1);
    if (!couples_pieces(seam)) continue;
    Block6 coupling{};
    layer.add_stiffness(coupling, layer.arm_a, layer.arm_b, -1);
    matrix_.add_coupling(pair++, coupling);
  }
  // A free cluster is tied to the world at its stiffest piece. Loads that are in balance put nothing on that tie.
  std::uint32_t stiffest = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    for (int k = 0; k < 6; ++k) matrix_.diagonal(piece)[k][k] *= 1 + shift;
    if (matrix_.diagonal(piece)[0][0] > matrix_.diagonal(stiffest)[0][0]) stiffest = piece;
  }
  for (int k = 0; !is_held && k < 6; ++k) matrix_.diagonal(stiffest)[k][k] *= 2;
}

// An end that slips drags its piece along.
void ElasticFrame::add_slips(std::span<const Twist> slips) {
  for (std::size_t s = 0; s < slips.size(); ++s) {
    const GlueLayer& layer = layers_[s];
    if (slips[s] == Twist{} || layer.seam.kind == SeamKind::kOpenCrack) continue;
    Vec6& load = solution_[std::min(layer.seam.a, layer.seam.b)];
    load = as_vec6(as_twist(load) + applied_at(layer.resultant(slips[s]), layer.arm_a + layer.arm_b));
  }
}

std::vector<SeamStress> ElasticFrame::stresses(std::span<const Wrench> loads, std::span<const Twist> slips) {
  std::ranges::transform(loads, solution_.begin(), as_vec6);
  add_slips(slips);
  matrix_.solve(solution_);
  std::vector<SeamStress> found(layers_.size());
  parallel_for(layers_.size(), kSeamChunk, [&](std::size_t s) {
    const GlueLayer& layer = layers_[s];
    const auto move = [&](std::uint32_t piece, const Vec3& arm) {
      return piece != kNone ? moved_by(as_twist(solution_[piece]), arm) : slips.empty() ? Twist{} : slips[s];
    };
    found[s] = (move(layer.seam.b, layer.arm_b) - move(layer.seam.a, layer.arm_a)) * layer.inverse_thickness;
  });
  smooth_footings(found);
  return found;
}

}  // namespace kiln
