// An anchor does not give at all, so how its bonds share a load depends on how thick each piece on it happens to be:
// at the root of a fractured beam, one is up to 40% over the beam's stress. So each takes the linear stress that
// carries the same force and torque over it and its neighbours together. A stress that is linear already stays so.
#include "core/rigid/glue/elastic_frame.h"

namespace kiln {
namespace {

constexpr double kSameFacing = 0.99;  // the cosine of 8 degrees, within which faces bond

}  // namespace

void ElasticFrame::find_footings(const Cluster& cluster) {
  const SceneDescription& scene = cluster.model().scene;
  const auto is_bond = [&](const Seam& seam) { return seam.kind == SeamKind::kBond; };
  std::vector<std::vector<std::uint32_t>> footings_of(cluster.size());
  std::vector<Footing> all;
  for (std::uint32_t s = 0; s < layers_.size(); ++s) {
    const Seam& seam = layers_[s].seam;
    if (!is_bond(seam) || std::max(seam.a, seam.b) != kNone) continue;
    footings_of[std::min(seam.a, seam.b)].push_back(all.size());
    all.push_back({{{s}}});
  }
  const auto outward = [&](const GlueLayer& layer) { return layer.seam.a == kNone ? layer.normal : -layer.normal; };
  for (const GlueLayer& between : layers_) {
    if (!is_bond(between.seam) || std::max(between.seam.a, between.seam.b) == kNone) continue;
    for (const std::uint32_t first : footings_of[between.seam.a]) {
      for (const std::uint32_t second : footings_of[between.seam.b]) {
        const GlueLayer &one = layers_[all[first].parts[0].seam], &other = layers_[all[second].parts[0].seam];
        if (anchor_of(scene, one.seam) != anchor_of(scene, other.seam) ||
            dot(outward(one), outward(other)) < kSameFacing)
          continue;
        all[first].parts.push_back({all[second].parts[0].seam});
        all[second].parts.push_back({all[first].parts[0].seam});
      }
    }
  }

  const auto centroid = [&](const Footing::Part& part) { return scene.joints[layers_[part.seam].seam.joint].anchor; };
  for (Footing& footing : all) {
    if (footing.parts.size() == 1) continue;
    Vec3 moment;
    for (Footing::Part& part : footing.parts) {
      part.arm = centroid(part) - centroid(footing.parts[0]);
      footing.area += layers_[part.seam].section->area;
      moment += part.arm * layers_[part.seam].section->area;
    }
    Mat3 moments;
    for (auto& [seam, arm] : footing.parts) {
      const BondSection& section = *layers_[seam].section;
      arm -= moment / footing.area;
      moments = moments + section.moments + (kIdentity * length_squared(arm) - outer(arm, arm)) * section.area;
    }
    footing.inverse_moments = inverse(moments);
    footings_.push_back(std::move(footing));
  }
}

void ElasticFrame::smooth_footings(std::span<SeamStress> stresses) const {
  const auto sign_of = [&](std::uint32_t seam) { return layers_[seam].seam.a == kNone ? 1.0 : -1.0; };
  std::vector<SeamStress> smoothed;
  smoothed.reserve(footings_.size());
  for (const Footing& footing : footings_) {
    Wrench sum;
    for (const auto& [seam, arm] : footing.parts) {
      const BondSection& section = *layers_[seam].section;
      const Wrench own{stresses[seam].linear * section.area, section.moments * stresses[seam].angular};
      sum = sum + applied_at(own, arm) * sign_of(seam);
    }
    const SeamStress field{sum.linear / footing.area, footing.inverse_moments * sum.angular};
    smoothed.push_back(moved_by(field, footing.parts[0].arm) * sign_of(footing.parts[0].seam));
  }
  for (std::size_t f = 0; f < footings_.size(); ++f) stresses[footings_[f].parts[0].seam] = smoothed[f];
}

}  // namespace kiln
