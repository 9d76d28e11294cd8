#include "core/build/bodies/provenance_log.h"

#include <numeric>

namespace kiln {

void ProvenanceLog::begin_import(const Import& import, const spec::Import& entry, const Pose& frame) {
  if (import.prims().has_prims())
    provenance_.stages.push_back(import.prims().stage(entry, import.start(), to_affine(frame) * import.from_file()));
  const auto is_of_gltf = [](const MeshFile::Node& node) { return node.index_in_file != kNone; };
  if (std::ranges::none_of(import.file().nodes, is_of_gltf)) return;
  const auto [file, is_new] = files_.try_emplace(entry.file->identity, provenance_.files.size());
  if (is_new) provenance_.files.push_back({entry.file->text, {}, import.file().files});
  provenance_.imports.push_back(
      {file->second, to_affine(frame) * import.from_file(), entry.clip.value_or({}), import.start()});
}

void ProvenanceLog::add(const PlacedNode& placed, const std::string& name, std::span<const BodyDescription> bodies) {
  for (const BodyDescription& body : bodies) {
    Entry& entry = entries_[body.name] = {placed.body, placed.links, placed.prims};
    const std::string piece = body.name.substr(name.size());
    entry.body.tagged_name += piece;
    entry.body.numbered_name += piece;
    if (!piece.empty()) entry.body.stretch = kIdentity;  // a piece has a mesh of its own
    for (NodeLink& link : entry.links) {
      link.import = provenance_.imports.size() - 1;
      if (!piece.empty()) link.role = LinkRole::kFractured;
    }
    for (PrimLink& link : entry.prims) {
      link.stage = provenance_.stages.size() - 1;
      if (!piece.empty()) link.role = PrimRole::kReplaced;
    }
  }
}

std::shared_ptr<const Provenance> ProvenanceLog::finish(const SceneDescription& scene) {
  if (entries_.empty()) return nullptr;
  std::vector<ImportedBody>& bodies = provenance_.bodies;
  for (auto& [name, entry] : entries_) {
    const BodyId id = find_body(scene, name);
    bodies.emplace_back(std::move(entry.body)).body = id;
    for (const NodeLink& link : entry.links) provenance_.links.emplace_back(link).body = id;
    for (PrimLink& link : entry.prims) provenance_.prims.emplace_back(std::move(link)).body = id;
  }
  const auto order_by = [&](std::string ImportedBody::*name) {
    std::vector<std::uint32_t> order(bodies.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) -> const std::string& { return bodies[i].*name; });
    return order;
  };
  provenance_.by_tagged = order_by(&ImportedBody::tagged_name);
  provenance_.by_numbered = order_by(&ImportedBody::numbered_name);
  return std::make_shared<const Provenance>(std::move(provenance_));
}

}  // namespace kiln
