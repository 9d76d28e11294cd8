// What a USD prim says of its body, where the scene is silent.
#include "core/build/bodies/import.h"

namespace kiln {

// A Sphere should roll as a sphere does, and not as its triangles would.
spec::MeshCollider Import::collider_for(const ImportedNode& node, const Mat3& stretch) const {
  if (*entry_.physics) return {};  // the mesh is then only shown
  spec::MeshCollider collider = node.settings->collider;
  const std::optional<MeshForm> form = file_.surfaces[file_.nodes[node.root].surfaces.front()].form;
  const Mat3 sizes{abs(stretch.x), abs(stretch.y), abs(stretch.z)}, uneven = sizes - kIdentity * sizes.x.x;
  const bool is_round = length(uneven.x) + length(uneven.y) + length(uneven.z) <= 1e-5 * sizes.x.x;
  if (form && is_round && !collider.as.given()) collider.as.set(*form, node.origin);
  return collider;
}

void Import::follow_visibility(const ImportedNode& node, BodyDescription& body) const {
  const spec::BodySettings& given = node.settings->body;
  if (given.appear_time.given() || given.vanish_time.given() || node.parts.size() + node.colliders.size() == 0) return;
  double appears = kInfinity, vanishes = -kInfinity;
  for (const std::uint32_t part : node.parts.empty() ? node.colliders : node.parts) {
    appears = std::min(appears, start() + file_.nodes[part].appears);
    vanishes = std::max(vanishes, start() + file_.nodes[part].vanishes);
  }
  if (vanishes <= 0) {
    node.origin.fail(label_of(node.root) +
                     " is invisible from before the bake begins; skip it with a rule, or give it a vanish_time");
  }
  body.appear_time = std::max(appears, 0.0);
  body.vanish_time = vanishes;
}

}  // namespace kiln
