#include "core/rigid/glue/whole_chunks.h"

#include "core/base/disjoint_sets.h"

namespace kiln {

void loosen_chunks(const SceneDescription& scene, std::span<Seam> seams, const std::vector<bool>& has_lost_bond,
                   double time) {
  const auto is_kept = [](const Seam& seam) { return seam.kind == SeamKind::kBond && seam.whole_until == kInfinity; };
  if (std::ranges::none_of(seams, is_kept)) return;
  const std::size_t pieces = has_lost_bond.size();
  DisjointSets chunks(pieces);
  for (const Seam& seam : seams) {
    if (is_kept(seam) && std::max(seam.a, seam.b) != kNone) chunks.join(seam.a, seam.b);
  }
  std::vector<bool> is_attached(pieces), is_cracked(pieces);  // by root
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    if (has_lost_bond[piece]) is_cracked[chunks.root_of(piece)] = true;
  }
  for (const Seam& seam : seams) {
    if (is_kept(seam) || seam.joint >= scene.joints.size()) continue;
    for (const std::uint32_t end : {seam.a, seam.b}) {
      if (end != kNone) (seam.kind == SeamKind::kBond ? is_attached : is_cracked)[chunks.root_of(end)] = true;
    }
  }
  for (Seam& seam : seams) {
    if (!is_kept(seam)) continue;
    const std::uint32_t root = chunks.root_of(std::min(seam.a, seam.b));
    if (is_cracked[root] || !is_attached[root]) seam.whole_until = time + scene.joints[seam.joint].cues.chunk_delay;
  }
}

}  // namespace kiln
