// Images as pixels, for a format that cannot take a texture's file as it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

inline constexpr std::size_t kMostPixels = std::size_t{8192} * 8192;

struct Pixels {
  using Rgba = std::array<std::uint8_t, 4>;

  std::size_t width = 1, height = 1;
  std::vector<Rgba> values{{255, 255, 255, 255}};  // row after row, from the top

  // The one at the same place as (x, y) of an image of another size.
  const Rgba& under(std::size_t x, std::size_t y, const Pixels& other) const {
    return values[(2 * y + 1) * height / (2 * other.height) * width + (2 * x + 1) * width / (2 * other.width)];
  }
};

// Nothing unless the file is a whole PNG, JPEG, TGA or BMP of at most kMostPixels.
std::optional<Pixels> decode_image(std::string_view file);

// Whether its header says that red, green and blue are one.
bool is_grey_image(std::string_view file);

// Half as wide and as high, rounded up.
Pixels halved(const Pixels& pixels);

std::string encode_png(const Pixels& pixels);
std::string encode_jpeg(const Pixels& pixels);  // which has no alpha

}  // namespace kiln
