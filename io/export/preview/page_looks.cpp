#include "io/export/preview/page_looks.h"

#include "core/text/text.h"
#include "io/export/pixels/pixels.h"
#include "io/mesh/texture_file.h"

namespace kiln {
namespace {

// An image that is larger than the first is made to fit the second, so that a page can still be sent by mail.
constexpr std::size_t kLargestKeptImage = 256'000, kLongestImageSide = 1024;

// A file that browsers read, or nothing.
std::string image_for_page(const std::string& file) {
  const std::string_view format = image_extension(file);
  const bool is_known = format == ".png" || format == ".jpg" || format == ".webp";
  if (is_known && file.size() <= kLargestKeptImage) return file;
  std::optional<Pixels> pixels = decode_image(file);
  if (!pixels) return is_known ? file : "";
  while (std::max(pixels->width, pixels->height) > kLongestImageSide) pixels = halved(*pixels);
  const bool is_opaque = std::ranges::all_of(pixels->values, [](const Pixels::Rgba& value) { return value[3] == 255; });
  const std::string smaller = is_opaque ? encode_jpeg(*pixels) : encode_png(*pixels);
  return is_known && file.size() < smaller.size() ? file : smaller;
}

}  // namespace

std::uint32_t PageLooks::image_number(const Image& image) {
  const auto [entry, is_new] = images_.try_emplace(image.bytes, kNone);
  if (!is_new) return entry->second;
  const std::string file = image_for_page(image.bytes);
  if (file.empty()) {
    warn_(file_.path().string() + " does not show the texture " + in_quotes(image.name) + "; save it as PNG or JPEG");
    return kNone;
  }
  write_page_bytes(file_, "image", file);
  return entry->second = images_written_++;
}

JsonLine PageLooks::describe(const FaceMaterial& shown) {
  const Look look = look_of(shown, shot_);
  JsonLine maps;
  const auto add_map = [&](std::string_view name, const std::optional<Texture>& map) {
    const std::uint32_t image = map ? image_number(*map->image) : kNone;
    if (!map || image == kNone) return;
    maps.object(name, JsonLine()
                          .number("image", image)
                          .number("uv_set", shown.uv_set_of(*map))
                          .numbers("wrap", {1.0 * static_cast<int>(map->wrap_u), 1.0 * static_cast<int>(map->wrap_v)})
                          .numbers("offset", {map->offset[0], map->offset[1]})
                          .numbers("scale", {map->scale[0], map->scale[1]})
                          .number("turn", map->turn)
                          .number("channel", map->channel));
  };
  add_map("colour", look.colour_map);
  add_map("opacity", look.opacity_map);
  add_map("metallic", look.metallic_map);
  add_map("roughness", look.roughness_map);
  add_map("emission", look.emission_map);
  add_map("normal", look.normal_map);
  add_map("occlusion", look.occlusion_map);
  return JsonLine()
      .text("name", look.name)
      .numbers("colour", {look.colour[0], look.colour[1], look.colour[2]})
      .number("opacity", look.colour[3])
      .number("metallic", look.metallic)
      .number("roughness", look.roughness)
      .numbers("emission", {look.emission[0], look.emission[1], look.emission[2]})
      .boolean("blends", look.alpha_mode == AlphaMode::kBlend)
      .number("cutoff", look.alpha_mode == AlphaMode::kMask ? look.alpha_cutoff : 0)
      .boolean("two_sided", look.two_sided)
      .boolean("vertex_colours", shown.has_vertex_colours)
      .number("normal_strength", look.normal_strength)
      .number("occlusion_strength", look.occlusion_strength)
      .object("maps", maps);
}

std::uint32_t PageLooks::number_of(const FaceMaterial& shown) {
  const auto [entry, is_new] = numbers_.try_emplace(shown, list_.size());
  if (is_new) list_.add(describe(shown));
  return entry->second;
}

}  // namespace kiln
