#include "core/build/physics/physics_surfaces.h"

namespace kiln {
namespace {

CombineRule first_rule_of(CombineRule a, CombineRule b) {
  for (const CombineRule rule : {CombineRule::kMean, CombineRule::kMin, CombineRule::kMax, CombineRule::kProduct}) {
    if (a == rule || b == rule) return rule;
  }
  return CombineRule::kMean;
}

bool has_rule(const PhysicsFile::Material& given) {
  return given.friction_rule != CombineRule::kDefault || given.restitution_rule != CombineRule::kDefault;
}

// With the rules that apply where it meets `other`.
Material material_against(const PhysicsFile::Material& given, const PhysicsFile::Material& other) {
  return {.name = given.name,
          .surface = {given.friction, std::max(given.friction, given.static_friction), given.restitution},
          .friction_rule = first_rule_of(given.friction_rule, other.friction_rule),
          .restitution_rule = first_rule_of(given.restitution_rule, other.restitution_rule)};
}

}  // namespace

std::vector<std::uint32_t> add_materials(const PhysicsFile& file, MaterialTable& materials, SceneDescription& scene) {
  const double density = scene.materials[materials.find(spec::BodySettings().material)].density;
  std::vector<std::uint32_t> indices;
  std::vector<std::size_t> with_rules;
  for (const PhysicsFile::Material& given : file.materials) {
    if (has_rule(given)) with_rules.push_back(indices.size());
    Material material = material_against(given, given);
    material.density = density;
    indices.push_back(materials.add_renamed(std::move(material)));
  }
  // kiln ranks the rules otherwise, and applies none where a material meets itself.
  for (const std::size_t i : with_rules) {
    for (const std::size_t j : with_rules) {
      if (j < i) continue;
      const PhysicsFile::Material &first = file.materials[i], &second = file.materials[j];
      const Surface wanted = combine(material_against(first, second), material_against(second, first));
      const Material &a = scene.materials[indices[i]], &b = scene.materials[indices[j]];
      const Surface usual = i == j ? a.surface : combine(a, b);
      if (wanted.friction != usual.friction || wanted.static_friction != usual.static_friction ||
          wanted.restitution != usual.restitution)
        scene.material_pairs.push_back({indices[i], indices[j], wanted});
    }
  }
  return indices;
}

FilterGroups::FilterGroups(const PhysicsFile& file, CollisionGroups& groups, const spec::Origin& place) {
  std::map<std::uint32_t, std::set<std::uint32_t>> passed;
  for (const auto& [a, b] : file.passing_filters) {
    passed[a].insert(b);
    passed[b].insert(a);
  }
  std::map<std::set<std::uint32_t>, std::uint32_t> kinds;
  for (const auto& [filter, others] : passed) {
    const std::uint32_t kind = kinds.try_emplace(others, filter).first->second;
    by_filter_[filter] = {kind, groups.unnamed(&file, kind, place)};
  }
  for (const auto& [filter, others] : passed) {
    for (const std::uint32_t other : others) by_filter_[filter].passes |= by_filter_[other].bit;
  }
}

std::uint32_t FilterGroups::kind_of(std::uint32_t filter) const {
  const auto found = by_filter_.find(filter);
  return found == by_filter_.end() ? kNone : found->second.kind;
}

void FilterGroups::apply(std::uint32_t filter, BodyDescription& body) const {
  const auto found = by_filter_.find(filter);
  if (found == by_filter_.end()) return;
  body.groups = found->second.bit;
  body.collides_with = ~found->second.passes;
}

}  // namespace kiln
