#include "core/build/bodies/node_names.h"

#include <bit>
#include <set>

namespace kiln {
namespace {

// Gives "Book", "Book_2", "Book_3" and so on, and passes over the names that are someone's own.
class Numbering {
 public:
  explicit Numbering(std::set<std::string> given) : given_(std::move(given)) {}

  std::string claim(const std::string& own) {
    std::string unique = own;
    int& suffix = last_suffix_[own];
    while ((unique != own && given_.contains(unique)) || !taken_.insert(unique).second)
      unique = own + "_" + std::to_string(++suffix + 1);
    return unique;
  }

 private:
  std::set<std::string> given_, taken_;
  std::map<std::string, int> last_suffix_;
};

// Eight hexadecimal digits for a node's transform and the middle of its mesh. The mesh counts because the nodes of a
// file whose transforms were applied all lie at the origin.
class PlacementTags {
 public:
  explicit PlacementTags(const MeshFile& file) : file_(file), transforms_(rest_transforms(file)) {
    for (const MeshFile::Surface& surface : file.surfaces) bounds_.push_back(bounds_of(surface.mesh->vertices));
  }

  std::string of(const Prefab& prefab) const {
    const std::vector<std::uint32_t>& meshes = prefab.parts.empty() ? prefab.colliders : prefab.parts;
    const std::uint32_t part = meshes.empty() ? prefab.root : meshes.front();
    Aabb box;
    for (const std::uint32_t surface : file_.nodes[part].surfaces) box = merged(box, bounds_[surface]);
    const auto& [axes, origin] = transforms_[prefab.root];

    std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
    for (const Vec3& vector :
         {axes.x, axes.y, axes.z, origin, transforms_[part] * (meshes.empty() ? Vec3{} : box.centre())}) {
      for (int axis = 0; axis < 3; ++axis) {
        // Coarse, so that saving the file again seldom changes it. The steps lie off round numbers.
        const auto bits = std::bit_cast<std::uint64_t>(std::floor(vector[axis] * 1000 + 0.4142) + 0.0);
        for (int shift = 0; shift < 64; shift += 8) hash = (hash ^ ((bits >> shift) & 0xff)) * 0x100000001b3;
      }
    }
    hash ^= hash >> 32;
    std::string digits;
    for (int shift = 28; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 0xf];
    return digits;
  }

 private:
  const MeshFile& file_;
  std::vector<Affine> transforms_;
  std::vector<Aabb> bounds_;  // by surface
};

std::string plain_name(const MeshFile::Node& node) { return node.name.empty() ? "node" : node.name; }

// Null if the prefab is not named from its extras.
const std::string* name_in_extras(const MeshFile& file, const Prefab& prefab) {
  const spec::Field<std::string>& key = prefab.settings->name_from;
  if (!key.given()) return nullptr;
  const std::map<std::string, std::string>& extras = file.nodes[prefab.root].extras;
  const auto found = extras.find(*key);
  return found == extras.end() || found->second.empty() ? nullptr : &found->second;
}

// A key that no node has is likely a slip.
void warn_of_unknown_extras(const MeshFile& file, std::span<const Prefab> prefabs, BuildContext& context) {
  std::set<std::string> seen;
  for (const Prefab& prefab : prefabs) {
    if (name_in_extras(file, prefab) != nullptr) seen.insert(*prefab.settings->name_from);
  }
  for (const Prefab& prefab : prefabs) {
    const spec::Field<std::string>& key = prefab.settings->name_from;
    if (!key.given() || !seen.insert(*key).second) continue;
    context.warn(key.origin(), "none of these nodes has " + in_quotes(*key) +
                                   " in its extras, so they keep their names; export the file with custom properties");
  }
}

}  // namespace

std::string prefixed(const std::string& prefix, std::string_view name) {
  return prefix + std::string(name.substr(!prefix.empty() && name.starts_with('/') ? 1 : 0));
}

std::vector<NodeNames> names_of(const MeshFile& file, std::span<const Prefab> prefabs, spec::RepeatedNames repeated,
                                BuildContext& context) {
  warn_of_unknown_extras(file, prefabs, context);

  // Nodes that make no body are numbered too, so that no rule changes a number.
  std::map<std::uint32_t, std::string> stems;
  for (const std::uint32_t node : mesh_nodes(file)) stems[node] = plain_name(file.nodes[node]);
  std::map<std::string, int> uses;
  for (const Prefab& prefab : prefabs) {
    const std::string* chosen = name_in_extras(file, prefab);
    ++uses[stems[prefab.root] = chosen != nullptr ? *chosen : plain_name(file.nodes[prefab.root])];
  }
  std::set<std::string> given;
  for (const auto& [node, stem] : stems) given.insert(stem);
  Numbering numbering(given);
  std::vector<std::string> numbered(file.nodes.size());
  for (const auto& [node, stem] : stems) numbered[node] = numbering.claim(stem);

  const PlacementTags tags(file);
  Numbering twins(given);  // which are the same in all that a tag tells
  std::vector<NodeNames> names;
  names.reserve(prefabs.size());
  for (const Prefab& prefab : prefabs) {
    // A GPU instance has no name but its node's and a number.
    const MeshFile::Node& root = file.nodes[prefab.root];
    const bool is_instance = root.instance != kNone;
    const std::string stem = is_instance ? plain_name(file.nodes[root.parent]) : stems[prefab.root];
    NodeNames each{stem, twins.claim(stem + "@" + tags.of(prefab)), numbered[prefab.root],
                   is_instance || uses[stem] > 1};
    if (repeated == spec::RepeatedNames::kNumbered) {
      each.own = each.numbered;
    } else if (each.repeats) {
      each.own = each.tagged;
    }
    names.push_back(std::move(each));
  }
  return names;
}

}  // namespace kiln
