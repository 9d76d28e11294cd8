#include "core/build/materials.h"

#include <algorithm>
#include <set>

#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

// Round values for each material against itself, dry, in the order of spec::MaterialPreset. The sources of the patches'
// values are in docs/reference/scene.md.
struct Preset {
  double density;  // kg/m^3
  Surface surface;
  std::optional<Vec3> colour;
};

// In SI units, with Young's modulus in pascals.
constexpr Surface preset_surface(Surface surface, double rolling_coefficient, double modulus, double poisson_ratio) {
  surface.patch = {rolling_coefficient, 2 * (1 - poisson_ratio * poisson_ratio) / modulus};
  return surface;
}

// Each surface has its friction, static friction and restitution first.
constexpr Preset kPresets[] = {
    {spec::Material::density_key.default_value, {}, std::nullopt},
    {600, preset_surface({0.4, 0.5, 0.3}, 0.005, 12e9, 0.3), Vec3{0.72, 0.53, 0.34}},
    {7850, preset_surface({0.45, 0.6, 0.55}, 0.001, 200e9, 0.3), Vec3{0.6, 0.63, 0.67}},
    {1100, preset_surface({0.9, 1, 0.8}, 0.01, 2.8e6, 0.48), Vec3{0.2, 0.2, 0.22}},
    {917, preset_surface({0.03, 0.1, 0.1}, 0.001, 9e9, 0.33), Vec3{0.76, 0.89, 0.96}},
    {2400, preset_surface({0.65, 0.75, 0.1}, 0.008, 30e9, 0.15), Vec3{0.66, 0.65, 0.62}},
};

// `surface`, changed by the keys that are given.
Surface surface_of(const spec::Surface& given, Surface surface) {
  if (given.friction.given()) surface.friction = surface.static_friction = *given.friction;
  surface.static_friction = given.static_friction.value_or(surface.static_friction);
  if (surface.static_friction < surface.friction)
    given.static_friction.fail("it cannot be below friction, which is " + number_text(surface.friction));
  surface.restitution = given.restitution.value_or(surface.restitution);
  surface.rolling_resistance = given.rolling_resistance.value_or(surface.rolling_resistance);
  surface.spinning_resistance = given.spinning_resistance.value_or(surface.spinning_resistance);
  if (given.rolling_resistance.given()) surface.patch.sets_rolling = false;
  if (given.spinning_resistance.given()) surface.patch.sets_spinning = false;
  return surface;
}

Material material_of(const spec::Material& given, std::string_view name, const BuildContext& context) {
  const Preset& preset = kPresets[static_cast<std::size_t>(*given.preset)];
  Surface surface = preset.surface;
  surface.patch.compliance *= context.from_si(1);  // it is in m s^2 / kg
  return {.name = std::string(name),
          .density = context.converted(given.density, preset.density),
          .surface = surface_of(given.surface, surface),
          .friction_rule = *given.friction_combine,
          .restitution_rule = *given.restitution_combine,
          .linear_damping = *given.linear_damping,
          .angular_damping = *given.angular_damping,
          .colour = given.colour.given() ? colour_of(given.colour) : preset.colour,
          .paint = given.colour.given() ? Paint::kAllFaces : Paint::kBareFaces};
}

}  // namespace

MaterialTable::MaterialTable(const SceneFiles& files, BuildContext& context) : context_(context) {
  for (const auto& [name, given] : files.materials()) unless_defined(material_of(*given, name, context_));
  add_pairs(files);
}

std::uint32_t MaterialTable::add(Material material) {
  context_.scene.materials.push_back(std::move(material));
  return static_cast<std::uint32_t>(context_.scene.materials.size() - 1);
}

std::uint32_t MaterialTable::unless_defined(Material material) {
  const auto [entry, is_new] = by_name_.try_emplace(material.name);
  if (is_new) entry->second = add(std::move(material));
  return entry->second;
}

std::uint32_t MaterialTable::add_renamed(Material material) {
  const std::string stem = material.name;
  for (int number = 2; by_name_.contains(material.name); ++number) material.name = stem + "_" + std::to_string(number);
  return unless_defined(std::move(material));
}

std::uint32_t MaterialTable::find(const spec::Field<spec::MaterialRef>& given) {
  if (!given.given()) return find_named({word_for(spec::MaterialPreset::kDefault)});
  if (const spec::Name* name = given.as<spec::Name>()) return find_named(*name);
  const auto [entry, is_new] = by_identity_.try_emplace(spec::identity_of(given));
  if (is_new) {
    std::string name = "material_" + std::to_string(by_identity_.size());
    while (by_name_.contains(name)) name += '_';
    entry->second = add(material_of(*given.as<spec::Material>(), name, context_));
  }
  return entry->second;
}

// A fresh break is paler than a weathered surface.
std::uint32_t MaterialTable::inner_material_of(std::uint32_t material) {
  constexpr Vec3 kChalk{0.98, 0.93, 0.82};
  Material inner = context_.scene.materials[material];
  inner.name += "_inner";
  inner.colour = inner.colour.value_or(kChalk) * 0.45 + kChalk * 0.55;
  return unless_defined(std::move(inner));
}

std::uint32_t MaterialTable::find_named(const spec::Name& name) {
  if (const auto found = by_name_.find(name.text); found != by_name_.end()) return found->second;
  const Words presets = words_of(spec::MaterialPreset{});
  if (const auto preset = std::ranges::find(presets, lower_case(name.text)); preset != presets.end()) {
    spec::Material given;
    given.preset.set(static_cast<spec::MaterialPreset>(preset - presets.begin()));
    return unless_defined(material_of(given, *preset, context_));
  }
  std::vector<std::string_view> names;
  for (const Material& material : context_.scene.materials) {
    if (by_name_.contains(material.name)) names.emplace_back(material.name);
  }
  names.insert(names.end(), presets.begin(), presets.end());
  const std::string_view nearest = nearest_word(name.text, names);
  name.origin.fail("no material is named " + in_quotes(name.text) + "; " +
                   (nearest.empty() ? "add it to \"materials\", or use " + listed(presets)
                                    : "did you mean " + in_quotes(nearest) + "?"));
}

void MaterialTable::add_pairs(const SceneFiles& files) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
  SceneDescription& scene = context_.scene;
  for (const spec::Scene* file : files.distinct()) {
    for (const spec::MaterialPair& given : *file->material_pairs) {
      const std::uint32_t first = find_named(*given.a), second = find_named(*given.b);
      const auto [a, b] = std::minmax(first, second);
      if (!seen.emplace(a, b).second) given.origin.fail("these two materials already have a pair; keep only one");
      const Surface usual = a == b ? scene.materials[a].surface : combine(scene.materials[a], scene.materials[b]);
      scene.material_pairs.push_back({a, b, surface_of(given.surface, usual)});
    }
  }
}

}  // namespace kiln
