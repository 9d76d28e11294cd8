#include "io/export/format_options.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln {
namespace {

// `words` are in the order of the enumeration's values.
template <class Enum>
Enum keyword(const std::string& value, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, lower_case(value));
  if (found == words.end()) throw InputError(suggestion(value, words));
  return static_cast<Enum>(found - words.begin());
}

void take_geometry(const std::string& value, ExportOptions& options) {
  options.geometry = keyword<ShownGeometry>(value, {"display", "collision"});
}

void take_key_error(const std::string& value, ExportOptions& options) {
  const double error = parse_number<double>(value).value_or(-1);
  if (!std::isfinite(error) || error < 0) {
    throw InputError("expected a distance of 0 or more in the scene's unit, such as 0.0001");
  }
  options.key_error = error;
}

void take_loop(const std::string& value, ExportOptions& options) {
  const double seconds = parse_number<double>(value).value_or(-1);
  if (!std::isfinite(seconds) || seconds <= 0) throw InputError("expected a number of seconds above 0, such as 1");
  options.loop = seconds;
}

void take_observer(const std::string& value, ExportOptions& options) { options.observer = value; }

void take_light_speed(const std::string& value, ExportOptions& options) {
  const double speed = parse_number<double>(value).value_or(-1);
  if (!(speed >= 1e-9 && speed <= 1e15)) {
    throw InputError("expected a speed from 1e-9 to 1e15, in the scene's unit a second, such as 10");
  }
  options.light_speed = speed;
}

void take_edge_angle(const std::string& value, ExportOptions& options) {
  const double degrees = parse_number<double>(value).value_or(-1);
  if (!(degrees >= 0.1 && degrees <= 60)) throw InputError("expected 0.1 to 60 degrees, such as 3");
  options.edge_angle = degrees;
}

void check_observer(const ExportOptions& options) {
  if (!options.observer) {
    if (!options.light_speed && !options.edge_angle) return;
    throw InputError("--light-speed and --edge-angle are for --observer BODY; add that, or leave them out");
  }
  if (!options.light_speed) throw InputError("--observer needs the speed of light; add one, as in --light-speed 10");
  if (options.loop) throw InputError("--loop cannot join the ends of an observer's view; leave out it or --observer");
  if (options.key_error || options.usd_layout != UsdLayout::kXforms || options.gltf_layout != GltfLayout::kNodes) {
    throw InputError(
        "--reduce-keys, --usd-layout, --usd-prim and --gltf-layout are for bodies that keep their form, and in an "
        "observer's view none does; leave out those or --observer");
  }
}

std::uint32_t count_up_to(const std::string& value, std::uint32_t most) {
  const std::uint32_t count = parse_number<std::uint32_t>(value).value_or(0);
  if (count < 1 || count > most) throw InputError("expected a whole number from 1 to " + std::to_string(most));
  return count;
}

void take_gltf_bones(const std::string& value, ExportOptions& options) {
  options.gltf_bones = count_up_to(value, kMostGltfBones);
}

void take_vat_size(const std::string& value, ExportOptions& options) {
  constexpr std::uint32_t kLargestTexture = 16'384;  // that graphics cards commonly take
  options.vat_size = count_up_to(value, kLargestTexture);
}

void take_usd_layout(const std::string& value, ExportOptions& options) {
  options.usd_layout = keyword<UsdLayout>(value, {"xforms", "instancer", "overrides", "physics"});
}

void take_usd_prim(const std::string& value, ExportOptions& options) {
  if (options.usd_layout == UsdLayout::kXforms) options.usd_layout = UsdLayout::kOverrides;
  options.usd_prims.push_back(value);
}

void take_gltf_origin(const std::string& value, ExportOptions& options) {
  options.gltf_origin = keyword<GltfOrigin>(value, {"start", "zero"});
}

void take_gltf_layout(const std::string& value, ExportOptions& options) {
  options.gltf_layout = keyword<GltfLayout>(value, {"nodes", "overrides", "skin"});
}

void take_gltf_source(const std::string& value, ExportOptions& options) { options.gltf_source = value; }

void take_gltf_bodies(const std::string& value, ExportOptions& options) { options.gltf_bodies.push_back(value); }

void take_body(const std::string& value, ExportOptions& options) { options.chan_body = value; }

void take_object(const std::string& value, ExportOptions& options) { options.objects.push_back(value); }

void take_rotation_order(const std::string& value, ExportOptions& options) {
  const std::vector<std::string_view> orders{"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
  const std::string_view order = orders[keyword<std::size_t>(value, orders)];
  options.rotation_order = {order[0] - 'x', order[1] - 'x', order[2] - 'x'};
}

}  // namespace

std::span<const FormatOption> format_options() {
  static constexpr FormatOption kOptions[] = {
      {"--geometry", "NAME", "The shapes to show: display (the default) or collision",
       ".usda, .usdc, .usd, .glb, .html, .exr", take_geometry},
      {"--reduce-keys", "ERROR", "Drop keyframes, with at most this error in position, in scene units",
       ".usda, .usdc, .usd, .glb, .gltf", take_key_error},
      {"--loop", "SECONDS", "Blend the last seconds into the first, so that the shot repeats", kEveryFormat, take_loop},
      {"--observer", "BODY", "Write the shot as this body sees it when light is slow", kEveryFormat, take_observer},
      {"--light-speed", "SPEED", "For --observer: the speed of light, in scene units a second", kEveryFormat,
       take_light_speed},
      {"--edge-angle", "DEGREES", "For --observer: divide edges that span more than this, by default 6",
       ".usda, .usdc, .usd, .glb, .json, .html", take_edge_angle},
      {"--usd-layout", "NAME", "How bodies are written: xforms (the default), instancer, overrides or physics",
       ".usda, .usdc, .usd", take_usd_layout},
      {"--usd-prim", "[NAME=]PATH", "A prim to override, such as /World/{name}; may be repeated", ".usda, .usdc, .usd",
       take_usd_prim},
      {"--gltf-origin", "NAME", "Time 0 is at the start frame (start, the default) or at frame zero", ".glb, .gltf",
       take_gltf_origin},
      {"--gltf-layout", "NAME", "nodes (the default), skin for one skinned mesh, or overrides for the imported file",
       ".glb, .gltf", take_gltf_layout},
      {"--gltf-bones", "N", "The most bones in one mesh of that skin; more bodies give more meshes", ".glb",
       take_gltf_bones},
      {"--gltf-source", "FILE", "The imported file to write back, if there are many or it has moved", ".glb, .gltf",
       take_gltf_source},
      {"--gltf-bodies", "NAME", "Write back only these bodies; * is a wildcard; may be repeated", ".glb, .gltf",
       take_gltf_bodies},
      {"--vat-size", "TEXELS", "The longest side that a vertex animation texture may have, by default 4096", ".exr",
       take_vat_size},
      {"--body", "NAME", "The body to write", ".chan", take_body},
      {"--rotation-order", "AXES",
       "Euler order: xyz (the default), zxy for Nuke, or another; the first is applied first", ".chan",
       take_rotation_order},
      {"--object", "NAME", "Write only this deformable, particle system or liquid; * is a wildcard; may be repeated",
       ".pc2, .ply", take_object},
  };
  return kOptions;
}

const FormatOption& format_option(const std::string& name) {
  const std::span<const FormatOption> known = format_options();
  const auto found = std::ranges::find(known, name, &FormatOption::name);
  if (found == known.end())
    throw InputError("this kiln has no " + in_quotes(name) + "; remove it, or use a newer kiln");
  return *found;
}

ExportOptions export_options(const FormatSettings& settings) {
  ExportOptions options;
  for (const auto& [name, value] : settings) {
    const FormatOption& option = format_option(name);
    try {
      option.take(value, options);
    } catch (const InputError& error) {
      throw InputError(name + " " + value + ": " + error.what());
    }
  }
  if (!options.usd_prims.empty() && options.usd_layout != UsdLayout::kOverrides) {
    throw InputError("--usd-prim is for --usd-layout overrides; leave out one of the two");
  }
  if ((options.gltf_source || !options.gltf_bodies.empty()) && options.gltf_layout != GltfLayout::kOverrides) {
    throw InputError("--gltf-source and --gltf-bodies are for --gltf-layout overrides; add that, or leave them out");
  }
  if (options.gltf_bones && options.gltf_layout != GltfLayout::kSkin) {
    throw InputError("--gltf-bones is for --gltf-layout skin; add that, or leave it out");
  }
  check_observer(options);
  return options;
}

}  // namespace kiln
