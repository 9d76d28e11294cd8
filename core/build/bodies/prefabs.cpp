#include "core/build/bodies/prefabs.h"

#include <algorithm>
#include <set>

#include "core/build/physics/physics_prefabs.h"

namespace kiln {
namespace {

constexpr std::size_t kColliderPrefixLength = 4;

spec::NodeSettings overlaid(spec::NodeSettings rule, const spec::NodeSettings& entry) {
  std::vector<const spec::AnyField*> fallbacks;
  for_each_field(entry, [&](const spec::AnyField& field) { fallbacks.push_back(&field); });
  auto fallback = fallbacks.begin();
  for_each_field(rule, [&](spec::AnyField& field) {
    if (!field.given() && (*fallback)->given()) field = **fallback;
    ++fallback;
  });
  return rule;
}

// "Crate_01" without its "_01". A name with no such ending stays as it is.
std::string without_number(const std::string& name, char separator) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last != std::string::npos && last + 1 < name.size() && name[last] == separator ? name.substr(0, last) : name;
}

// The meshes that a collider may be named after, likeliest first. Unreal adds a number for each of many colliders, and
// Blender one more for each copy: UCX_Crate_00.001 belongs to Crate.001.
std::array<std::string, 5> names_of_owner(const std::string& collider) {
  const std::string whole = collider.substr(kColliderPrefixLength);
  const std::string original = without_number(whole, '.');
  const std::string mesh = without_number(original, '_');
  return {whole, without_number(whole, '_'), mesh + whole.substr(original.size()), original, mesh};
}

bool takes_colliders(const spec::NodeSettings& settings) { return settings.colliders.value_or(*settings.join); }

// One past the last rule stands for the entry.
std::size_t first_rule(const MeshFile& file, std::uint32_t node, const std::vector<spec::ImportRule>& rules) {
  const auto holds = [&](const spec::Name& pattern) { return node_matches(file, node, pattern.text); };
  const auto rule = std::ranges::find_if(
      rules, [&](const spec::ImportRule& each) { return std::ranges::any_of(*each.match, holds); });
  return rule - rules.begin();
}

class PrefabSorter {
 public:
  PrefabSorter(const MeshFile& file, const spec::Import& entry, std::span<const spec::NodeSettings> rule_settings,
               BuildContext& context)
      : file_(file),
        entry_(entry),
        rules_(*entry.rules),
        rule_settings_(rule_settings),
        context_(context),
        transforms_(rest_transforms(file)),
        has_faces_(file.nodes.size()),
        joined_to_(file.nodes.size(), kNone) {
    for (const std::uint32_t node : mesh_nodes(file)) has_faces_[node] = true;
    for (std::uint32_t node = 0; node < file.nodes.size(); ++node) rule_of_.push_back(first_rule(file, node, rules_));
  }

  std::vector<Prefab> sort() {
    std::vector<std::uint32_t> colliders;
    for (std::uint32_t node = 0; node < file_.nodes.size(); ++node) {
      const bool is_collider = has_faces_[node] && collider_form(file_.nodes[node].name);
      if (is_collider) colliders.push_back(node);
      place(node, is_collider);
    }
    for (const auto& [root, prefab] : by_root_)
      by_sibling_name_[{file_.nodes[root].parent, file_.nodes[root].name}].push_back(root);
    for (const std::uint32_t node : colliders) place_collider(node);

    std::vector<Prefab> prefabs;
    for (auto& [root, prefab] : by_root_) {
      overruled_.erase(rule_of_[root]);
      if (!*prefab.settings->skip && prefab.parts.size() + prefab.colliders.size() > 0)
        prefabs.push_back(std::move(prefab));
    }
    warn();
    return prefabs;
  }

 private:
  const spec::NodeSettings& settings_of(std::uint32_t node) const {
    return rule_of_[node] < rules_.size() ? rule_settings_[rule_of_[node]] : entry_.node;
  }

  Prefab& begin_prefab(std::uint32_t root) {
    const spec::Origin& origin = rule_of_[root] < rules_.size() ? rules_[rule_of_[root]].origin : entry_.origin;
    return by_root_[root] = {root, {}, {}, &settings_of(root), origin};
  }

  // Only a rule that comes before the root's has a say in what is part of it.
  enum class Verdict : std::uint8_t { kPart, kSkipped, kApart };
  Verdict verdict_on(std::uint32_t node, std::uint32_t root) {
    if (rule_of_[node] >= rule_of_[root]) return Verdict::kPart;
    const spec::NodeSettings& own = rules_[rule_of_[node]].node;
    if (*own.skip) return Verdict::kSkipped;
    if (own.join.given()) return Verdict::kApart;
    overruled_.insert(rule_of_[node]);
    return Verdict::kPart;
  }

  void place(std::uint32_t node, bool is_collider) {
    const std::uint32_t parent = file_.nodes[node].parent;
    const std::uint32_t root = parent == kNone ? kNone : joined_to_[parent];
    // What is below a node that a rule set apart goes by that node's name, if it is a group, and so is apart too.
    const Verdict verdict = root == kNone ? Verdict::kApart : verdict_on(node, root);
    if (verdict != Verdict::kApart) {
      joined_to_[node] = root;
      if (verdict == Verdict::kPart && has_faces_[node] && !is_collider) by_root_.at(root).parts.push_back(node);
      return;
    }
    const bool joins = *settings_of(node).join && parent != kNone;
    if (is_collider || (!joins && !has_faces_[node])) return;
    Prefab& prefab = begin_prefab(node);
    if (has_faces_[node]) prefab.parts.push_back(node);
    if (joins) joined_to_[node] = node;
  }

  // Of many siblings with the name, it is the nearest.
  std::uint32_t named_sibling(std::uint32_t collider) const {
    const auto distance = [&](std::uint32_t node) {
      return length(transforms_[node].offset - transforms_[collider].offset);
    };
    for (const std::string& name : names_of_owner(file_.nodes[collider].name)) {
      const auto found = by_sibling_name_.find({file_.nodes[collider].parent, name});
      if (found != by_sibling_name_.end()) return std::ranges::min(found->second, {}, distance);
    }
    return kNone;
  }

  std::uint32_t owner_of(std::uint32_t collider) const {
    if (const std::uint32_t sibling = named_sibling(collider); sibling != kNone) return sibling;
    for (std::uint32_t above = file_.nodes[collider].parent; above != kNone; above = file_.nodes[above].parent) {
      if (by_root_.contains(above) && !collider_form(file_.nodes[above].name)) return above;
    }
    return kNone;
  }

  void place_collider(std::uint32_t node) {
    const std::uint32_t owner = owner_of(node);
    const spec::NodeSettings& deciding = settings_of(owner == kNone ? node : owner);
    const bool is_wanted = takes_colliders(deciding);
    if (owner != kNone && (is_wanted || joined_to_[node] == owner)) {
      const Verdict verdict = verdict_on(node, owner);
      Prefab& prefab = by_root_.at(owner);
      if (verdict == Verdict::kPart) (is_wanted ? prefab.colliders : prefab.parts).push_back(node);
      if (verdict != Verdict::kApart) return;
    } else if (is_wanted) {
      if (!*deciding.skip) strays_.push_back(node);
      return;
    } else if (owner != kNone && !deciding.colliders.given() && rule_of_[node] >= rule_of_[owner] &&
               !*settings_of(node).skip) {
      unasked_.push_back(node);
    }
    begin_prefab(node).parts.push_back(node);
  }

  std::string text_for(const std::vector<std::uint32_t>& nodes) const {
    const std::string others = nodes.size() > 1 ? " (and " + std::to_string(nodes.size() - 1) + " more)" : "";
    return entry_.file->text + ", node " + in_quotes(file_.nodes[nodes.front()].name) + others;
  }

  void warn() const {
    if (!strays_.empty()) {
      context_.warn(entry_.origin, text_for(strays_) + " is the collider of nothing, and is left out; make it a " +
                                       "child of its mesh, or name it after that mesh, as in UCX_Crate_00");
    }
    if (!unasked_.empty()) {
      context_.warn(entry_.origin, text_for(unasked_) + " is named as a collider, but becomes a body of its own; " +
                                       R"(say "colliders": true to use it, or false to accept that)");
    }
    for (const std::size_t rule : overruled_) {
      context_.warn(rules_[rule].origin,
                    "this rule matches only parts of other bodies, so it has no effect; "
                    R"(give it "join": false to make them bodies, or "skip": true)");
    }
  }

  const MeshFile& file_;
  const spec::Import& entry_;
  const std::vector<spec::ImportRule>& rules_;
  std::span<const spec::NodeSettings> rule_settings_;
  BuildContext& context_;

  // By node.
  std::vector<Affine> transforms_;
  std::vector<bool> has_faces_;
  std::vector<std::uint32_t> joined_to_;  // a root
  std::vector<std::size_t> rule_of_;

  std::map<std::uint32_t, Prefab> by_root_;
  std::map<std::pair<std::uint32_t, std::string>, std::vector<std::uint32_t>> by_sibling_name_;  // and parent: roots
  std::vector<std::uint32_t> strays_, unasked_;
  std::set<std::size_t> overruled_;  // rules
};

}  // namespace

std::vector<spec::NodeSettings> settings_of_rules(const spec::Import& entry) {
  std::vector<spec::NodeSettings> settings;
  settings.reserve(entry.rules->size());
  for (const spec::ImportRule& rule : *entry.rules) settings.push_back(overlaid(rule.node, entry.node));
  return settings;
}

std::vector<Prefab> prefabs_of(const MeshFile& file, const spec::Import& entry,
                               std::span<const spec::NodeSettings> rule_settings, BuildContext& context) {
  for (const spec::ImportRule& rule : *entry.rules) {
    if (*rule.optional) continue;
    for (const spec::Name& pattern : *rule.match) check_matches_a_node(file, pattern);
  }
  if (*entry.physics) {
    std::vector<Prefab> prefabs = physics_prefabs(file, entry);
    for (Prefab& prefab : prefabs) {
      const std::size_t rule = first_rule(file, prefab.root, *entry.rules);
      prefab.settings = rule < rule_settings.size() ? &rule_settings[rule] : &entry.node;
      prefab.origin = rule < rule_settings.size() ? (*entry.rules)[rule].origin : entry.origin;
    }
    std::erase_if(prefabs, [](const Prefab& prefab) { return *prefab.settings->skip; });
    return prefabs;
  }
  if (mesh_nodes(file).empty())
    entry.file.fail(entry.file->text + R"( has colliders, but no faces; say "physics": true)");
  if (file.physics && !entry.physics.given()) {
    context.warn(entry.origin,
                 entry.file->text + R"( has physics of its own; say "physics": true to use it, or false)");
  }
  return PrefabSorter(file, entry, rule_settings, context).sort();
}

std::optional<MeshForm> collider_form(std::string_view name) {
  if (name.starts_with("UCX_")) return MeshForm::kHull;
  if (name.starts_with("UBX_")) return MeshForm::kBox;
  if (name.starts_with("USP_")) return MeshForm::kSphere;
  if (name.starts_with("UCP_")) return MeshForm::kCapsule;
  return std::nullopt;
}

std::vector<Affine> rest_transforms(const MeshFile& file) {
  std::vector<Affine> transforms;
  transforms.reserve(file.nodes.size());
  for (const MeshFile::Node& node : file.nodes)
    transforms.push_back(node.parent == kNone ? node.rest : transforms[node.parent] * node.rest);
  return transforms;
}

}  // namespace kiln
