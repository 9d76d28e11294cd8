#include "io/mesh/usd/preview_looks.h"

#include "core/math/elementary.h"
#include "io/mesh/read_mesh_file.h"

namespace kiln::usd {
namespace {

// Of a list of numbers, which may be missing.
double number_in(const Reply& numbers, std::size_t index, double fallback) {
  if (!numbers.is_array() || index >= numbers.size()) return fallback;
  const float number = numbers[index];
  return std::isfinite(number) ? widened(number) : fallback;
}

double within_unit(double value) { return value > 0 ? std::min(value, 1.0) : 0; }

Wrap wrap_named(const Reply& name) {
  if (name == "mirror") return Wrap::kMirror;
  return name == "clamp" || name == "black" ? Wrap::kClamp : Wrap::kRepeat;
}

// What multiplies the input's texture, or else its value.
double factor_of(const Reply& input, const std::optional<Texture>& map, std::size_t channel, double fallback) {
  if (map) return number_in(member(input.at("texture"), "scale"), map->channel + channel, 1);
  return input.contains("is_display_colour") ? 1 : number_in(member(input, "value"), channel, fallback);
}

}  // namespace

std::shared_ptr<const Look> PreviewLooks::find(std::size_t material, const RenderMesh& mesh, bool two_sided) {
  std::vector<std::string> uv_sets;
  uv_sets.reserve(mesh.uv_sets.size());
  for (const UvSet& set : mesh.uv_sets) uv_sets.push_back(set.name);
  std::shared_ptr<const Look>& known = looks_[{material, uv_sets, two_sided}];
  if (known) return known;
  Look look = look_of(stage_.at("materials").at(material), uv_sets);
  look.two_sided = two_sided;
  return known = std::make_shared<Look>(std::move(look));
}

std::shared_ptr<const Look> PreviewLooks::plain(const Rgba& colour, bool two_sided) {
  std::shared_ptr<const Look>& known = plain_looks_[{colour, two_sided}];
  if (known) return known;
  Look look{.name = "displayColor", .two_sided = two_sided};
  std::ranges::transform(colour, look.colour.begin(), widened);
  if (colour[3] < 1) look.alpha_mode = AlphaMode::kBlend;
  return known = std::make_shared<Look>(std::move(look));
}

bool PreviewLooks::shows_display_colour(std::size_t material) const {
  return member(stage_.at("materials").at(material).at("inputs"), "diffuseColor").contains("is_display_colour");
}

// The fallbacks are those of UsdPreviewSurface.
Look PreviewLooks::look_of(const Reply& material, const std::vector<std::string>& uv_sets) {
  const auto input = [&](const char* name) -> const Reply& { return member(material.at("inputs"), name); };
  const auto take = [&](const char* name, std::optional<Texture>& map, double fallback) {
    map = texture_of(input(name), uv_sets);
    return within_unit(factor_of(input(name), map, 0, fallback));
  };
  Look look{.name = material.at("name")};
  look.colour_map = texture_of(input("diffuseColor"), uv_sets);
  look.emission_map = texture_of(input("emissiveColor"), uv_sets);
  for (std::size_t i = 0; i < 3; ++i) {
    look.colour[i] = within_unit(factor_of(input("diffuseColor"), look.colour_map, i, 0.18));
    look.emission[i] = std::max(factor_of(input("emissiveColor"), look.emission_map, i, 0), 0.0);
  }
  look.metallic = take("metallic", look.metallic_map, 0);
  look.roughness = take("roughness", look.roughness_map, 0.5);
  look.colour[3] = take("opacity", look.opacity_map, 1);
  if (look.opacity_map || look.colour[3] < 1) look.alpha_mode = AlphaMode::kBlend;
  if (const double threshold = factor_of(input("opacityThreshold"), {}, 0, 0); threshold > 0) {
    look.alpha_mode = AlphaMode::kMask;
    look.alpha_cutoff = within_unit(threshold);
  }
  if (look.opacity_map && look.colour_map && look.opacity_map->image == look.colour_map->image &&
      look.opacity_map->channel == 3) {
    look.opacity_map.reset();
  }
  const double shade = take("occlusion", look.occlusion_map, 1);
  if (look.occlusion_map) look.occlusion_strength = shade;
  look.normal_map = texture_of(input("normal"), uv_sets);
  if (look.normal_map) look.normal_strength = number_in(member(input("normal").at("texture"), "scale"), 0, 2) / 2;
  return look;
}

std::optional<Texture> PreviewLooks::texture_of(const Reply& input, const std::vector<std::string>& uv_sets) {
  const Reply& given = member(input, "texture");
  if (member(given, "image").is_null()) return {};
  Texture map{.image = image_at(given.at("image")),
              .wrap_u = wrap_named(member(given, "wrapS")),
              .wrap_v = wrap_named(member(given, "wrapT"))};
  if (!map.image) return {};
  for (std::uint32_t set = 0; set < uv_sets.size(); ++set) {
    if (member(given, "uv_set") == uv_sets[set]) map.uv_set = set;
  }
  const Reply& placement = member(given, "placement");
  for (std::size_t i = 0; i < 2; ++i) {
    map.offset[i] = number_in(member(placement, "translation"), i, 0);
    map.scale[i] = number_in(member(placement, "scale"), i, 1);
  }
  map.turn = number_in(member(placement, "rotation"), 0, 0) * kPi / 180;
  const std::size_t channel = std::string_view("rgba").find(given.at("output").get<std::string>());
  map.channel = channel < 4 ? channel : 0;
  return map;
}

std::shared_ptr<const Image> PreviewLooks::image_at(std::size_t index) {
  const auto [entry, is_new] = images_.try_emplace(index);
  if (!is_new) return entry->second;
  const Reply& image = stage_.at("images").at(index);
  const std::string path = image.at("path");
  if (!image.contains("bytes")) return entry->second = files_.find(path);
  const auto& bytes = image.at("bytes").get_binary();
  return entry->second = files_.embedded(path, {bytes.begin(), bytes.end()});
}

}  // namespace kiln::usd
