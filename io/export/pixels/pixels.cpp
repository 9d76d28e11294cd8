#include "io/export/pixels/pixels.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cstring>
#include <limits>
#include <memory>

#include "core/base/error.h"
#include "io/mesh/texture_file.h"

namespace kiln {
namespace {

struct ImageHeader {
  int width = 0, height = 0, channels = 0;
};

const stbi_uc* start_of(std::string_view file) { return reinterpret_cast<const stbi_uc*>(file.data()); }

// The library knows more formats, but these are the ones that artists use and that it reads with care.
std::optional<ImageHeader> header_of(std::string_view file) {
  const std::string_view format = image_extension(file);
  if (format != ".png" && format != ".jpg" && format != ".tga" && format != ".bmp") return std::nullopt;
  if (file.size() > std::numeric_limits<int>::max()) return std::nullopt;
  ImageHeader header;
  const auto size = static_cast<int>(file.size());
  if (stbi_info_from_memory(start_of(file), size, &header.width, &header.height, &header.channels) == 0) return {};
  return header;
}

// The library would fill what is missing of an uncompressed TGA with whatever was in its memory.
bool is_short_tga(std::string_view file, std::size_t pixels) {
  constexpr std::size_t kHeaderSize = 18, kCompressedKinds = 8;
  if (image_extension(file) != ".tga") return false;
  const stbi_uc* header = start_of(file);
  return header[2] < kCompressedKinds && file.size() < kHeaderSize + header[0] + pixels * ((header[16] + 7) / 8);
}

void append_encoded(void* text, void* bytes, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
}

}  // namespace

std::optional<Pixels> decode_image(std::string_view file) {
  std::optional<ImageHeader> header = header_of(file);
  if (!header) return std::nullopt;
  auto& [width, height, channels] = *header;
  const auto count = static_cast<std::size_t>(std::abs(std::int64_t{width} * height));  // a BMP's may be negative
  if (count == 0 || count > kMostPixels || is_short_tga(file, count)) return std::nullopt;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(start_of(file), static_cast<int>(file.size()), &width, &height, &channels, STBI_rgb_alpha),
      stbi_image_free);
  if (!decoded) return std::nullopt;
  Pixels pixels{static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
  pixels.values.resize(pixels.width * pixels.height);
  std::memcpy(pixels.values.data(), decoded.get(), pixels.values.size() * sizeof(Pixels::Rgba));
  return pixels;
}

bool is_grey_image(std::string_view file) {
  const std::optional<ImageHeader> header = header_of(file);
  return header && header->channels <= STBI_grey_alpha;
}

Pixels halved(const Pixels& pixels) {
  Pixels half{(pixels.width + 1) / 2, (pixels.height + 1) / 2};
  half.values.resize(half.width * half.height);
  for (std::size_t i = 0; i < half.values.size(); ++i) {
    const std::size_t left = 2 * (i % half.width), top = 2 * (i / half.width);
    for (std::size_t channel = 0; channel < 4; ++channel) {
      int sum = 2;  // to round
      for (const std::size_t y : {top, std::min(top + 1, pixels.height - 1)}) {
        for (const std::size_t x : {left, std::min(left + 1, pixels.width - 1)}) {
          sum += pixels.values[y * pixels.width + x][channel];
        }
      }
      half.values[i][channel] = static_cast<std::uint8_t>(sum / 4);
    }
  }
  return half;
}

std::string encode_jpeg(const Pixels& pixels) {
  constexpr int kQuality = 88;
  std::string file;
  stbi_write_jpg_to_func(append_encoded, &file, static_cast<int>(pixels.width), static_cast<int>(pixels.height),
                         STBI_rgb_alpha, pixels.values.data(), kQuality);
  return file;
}

std::string encode_png(const Pixels& pixels) {
  std::string file;
  if (stbi_write_png_to_func(append_encoded, &file, static_cast<int>(pixels.width), static_cast<int>(pixels.height),
                             STBI_rgb_alpha, pixels.values.data(), 0) == 0) {
    throw RunError("there is not enough memory to convert a texture");
  }
  return file;
}

}  // namespace kiln
