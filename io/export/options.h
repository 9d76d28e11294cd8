#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

class OutputFiles;
struct SceneDescription;
struct StoredState;
enum class ShownGeometry : std::uint8_t;

using Warn = std::function<void(const std::string& message)>;

enum class UsdLayout : std::uint8_t { kXforms, kInstancer, kOverrides, kPhysics };
enum class GltfLayout : std::uint8_t { kNodes, kOverrides, kSkin };
enum class GltfOrigin : std::uint8_t { kStartFrame, kFrameZero };

inline constexpr std::uint32_t kMostGltfBones = 65'535;  // a vertex names its bone in 16 bits

// The axes of three Euler angles (0 is x), in the order in which they are applied.
using RotationOrder = std::array<int, 3>;

// What `settle` knows and a frame does not. The state is there by the time of the frame.
struct SettledScene {
  const SceneDescription* scene = nullptr;
  const StoredState* state = nullptr;
};

// The choices that `bake` and `export` pass on to the formats.
struct ExportOptions {
  ShownGeometry geometry{};         // display
  std::optional<double> key_error;  // drop keys while no point of a body is off by more than this, in scene units
  std::optional<double> loop;       // s of playback at the shot's end that are blended into its start

  std::optional<std::string> observer;  // the body whose view is written, in place of the shot
  std::optional<double> light_speed;    // for that, in scene units a second
  std::optional<double> edge_angle;     // for that: the degrees that an edge may span

  UsdLayout usd_layout = UsdLayout::kXforms;
  std::vector<std::string> usd_prims;  // for overrides: "BODY=/path", or a path with {name} in it
  SettledScene settled;                // for physics

  GltfOrigin gltf_origin = GltfOrigin::kStartFrame;  // the frame at which the animation's clock reads 0

  GltfLayout gltf_layout = GltfLayout::kNodes;
  std::optional<std::string> gltf_source;   // for overrides: the imported file to write back
  std::vector<std::string> gltf_bodies;     // for overrides: patterns; none chooses all
  std::optional<std::uint32_t> gltf_bones;  // for a skin: the most that one mesh has

  std::uint32_t vat_size = 4096;  // the most texels along each side of a vertex animation texture

  std::optional<std::string> chan_body;
  RotationOrder rotation_order{0, 1, 2};

  std::vector<std::string> objects;  // for PC2 and PLY: names or patterns; none chooses all

  // The command's files, for a format that has more than one. Without them it puts the others in place as it finishes.
  OutputFiles* outputs = nullptr;

  // Hears of what a format could not hold.
  Warn warn = [](const std::string& /*message*/) {};
};

}  // namespace kiln
