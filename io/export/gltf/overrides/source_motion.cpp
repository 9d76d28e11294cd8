#include "io/export/gltf/overrides/source_motion.h"

#include "io/export/loop/mixing.h"

namespace kiln {

Transforms operator*(const Transforms& parents, const Transforms& children) {
  Transforms products(std::max(parents.size(), children.size()));
  for (std::size_t i = 0; i < products.size(); ++i)
    products[i] = parents[std::min(i, parents.size() - 1)] * children[std::min(i, children.size() - 1)];
  return products;
}

Transforms inverses_of(Transforms transforms) {
  for (auto& [linear, offset] : transforms) {
    linear = inverse(linear);
    offset = -(linear * offset);
  }
  return transforms;
}

SourceMotion::SourceMotion(const ChosenSource& source, const LoopSpan& span)
    : model_(source.model),
      span_(span),
      start_(source.import.start),
      moves_(model_.nodes.size()),
      morphs_(moves_),
      in_any_clip_(moves_.size()) {
  const std::string& name = source.import.clip;
  const auto named = std::ranges::find(model_.clips, name, &MeshFile::Clip::name);
  for (auto clip = model_.clips.begin(); clip != model_.clips.end(); ++clip) {
    for (const MeshFile::Channel& channel : clip->channels) {
      if (channel.transform) in_any_clip_[channel.node] = true;
      const MeshFile::Channel*& chosen = (channel.transform ? moves_ : morphs_)[channel.node];
      if (chosen == nullptr && (name.empty() || clip == named)) chosen = &channel;
    }
  }
}

Transforms SourceMotion::local(std::uint32_t node) const {
  if (moves_[node] == nullptr) return {model_.nodes[node].rest};
  ScaledPoseMixer mixer;
  return span_.sampled([&](double time) { return moves_[node]->transform(time - start_); },
                       [&](const Affine& tail, const Affine& head, double share) {
                         return share == 0 ? tail : to_affine(mixer(scaled_pose(tail), scaled_pose(head), share));
                       });
}

Transforms SourceMotion::world(std::uint32_t node) const {
  Transforms transforms(1);
  for (; node != kNone; node = model_.nodes[node].parent) transforms = local(node) * transforms;
  return transforms;
}

std::vector<std::vector<double>> SourceMotion::weights(std::uint32_t node) const {
  if (morphs_[node] == nullptr) return {};
  return span_.sampled([&](double time) { return morphs_[node]->weights(time - start_); }, mixed_each<double>);
}

}  // namespace kiln
