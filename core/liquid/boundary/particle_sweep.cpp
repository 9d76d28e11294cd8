#include "core/liquid/boundary/particle_sweep.h"

namespace kiln::liquid {
namespace {

// In spacings. The stand-off is chosen to be too small to see, and the precision to be well within it.
constexpr double kStandOff = 0.01, kEntryPrecision = 0.002;
constexpr int kMostSlides = 6;  // chosen to bound the work in a crevice

}  // namespace

std::optional<ParticleSweep::Hit> ParticleSweep::first_hit(const Vec3& from, const Vec3& to, bool only_fixed) {
  const Aabb path = grown(merged(Aabb{from, from}, to), wall_move_ + kStandOff * spacing_);
  if (!contains(searched_, path)) {
    searched_ = path;
    solids_.find_pieces(path, before_);
    after_.clear();
    for (const Piece& piece : before_) after_.push_back(solids_.piece_at(Moment::kEnd, piece.solid, piece.index));
  }
  std::optional<Hit> first;
  for (std::size_t p = 0; p < before_.size(); ++p) {
    const Solid& solid = solids_[before_[p].solid];
    if (!solid.meets[liquid_] || (only_fixed && solid.obstacle.moves)) continue;
    const std::optional<Entry> entry = entry_into(before_[p], after_[p], from, to, kEntryPrecision * spacing_);
    if (entry && (!first || entry->share < first->entry.share)) first = Hit{*entry, p};
  }
  return first;
}

Vec3 ParticleSweep::carried(const Hit& hit, const Vec3& from) const {
  const Convex &before = before_[hit.piece].shape, &after = after_[hit.piece].shape;
  const Solid& solid = solids_[before_[hit.piece].solid];
  if (solid.vertex_speed > 0 && before_[hit.piece].is_triangle())
    return from + hit.entry.point - (before.origin + before.axes * corner_shares(after, hit.entry.point));
  return solid.positions[1] + solid.axes[1] * transposed_times(solid.axes[0], from - solid.positions[0]);
}

Vec3 ParticleSweep::follow(const Vec3& from, Vec3 to, std::uint32_t liquid) {
  liquid_ = liquid;
  stops_.clear();
  passed_by_ = kNone;
  searched_ = {};
  Vec3 refuge = from;
  for (int slide = 0; slide < kMostSlides; ++slide) {
    const std::optional<Hit> hit = first_hit(from, to, false);
    if (!hit) return to;
    const auto& [share, point, normal] = hit->entry;
    const Piece& piece = after_[hit->piece];
    stops_.push_back({piece, point, normal, solids_.velocity_at(piece, point, normal)});
    if (solids_[piece.solid].obstacle.moves) refuge = carried(*hit, from);
    to += normal * std::max(kStandOff * spacing_ - dot(normal, to - point), 0.0);
  }
  // It is in a crevice, so it keeps its place on the body that moves. If it is caught between that and another, what
  // stands still holds.
  if (!first_hit(from, refuge, false)) return refuge;
  stops_.clear();
  if (first_hit(from, refuge, true)) refuge = from;
  if (const std::optional<Hit> hit = first_hit(from, refuge, false); hit && before_[hit->piece].two_sided)
    passed_by_ = before_[hit->piece].solid;
  return refuge;
}

}  // namespace kiln::liquid
