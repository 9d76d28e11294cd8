#include "io/export/gltf/glb_file.h"

#include "core/base/error.h"
#include "io/export/binary.h"

namespace kiln {
namespace {

// Numbers from the glTF 2.0 specification.
constexpr int kUnsignedShort = 5123, kUnsignedInt = 5125, kFloat = 5126;
constexpr int kNoTarget = 0, kArrayBuffer = 34962, kElementArrayBuffer = 34963;
constexpr std::uint32_t kMagic = 0x46546c67, kContainerVersion = 2, kJsonChunk = 0x4e4f534a, kBinaryChunk = 0x004e4942;
constexpr std::uint64_t kFileHeaderBytes = 12, kChunkHeaderBytes = 8;

JsonLine with_bounds(JsonLine accessor, const std::vector<float>& values, std::size_t width) {
  JsonList lows, highs;
  for (std::size_t column = 0; column < width; ++column) {
    float low = values[column], high = low;
    for (std::size_t i = column; i < values.size(); i += width) {
      low = std::min(low, values[i]);
      high = std::max(high, values[i]);
    }
    lows.add(low);
    highs.add(high);
  }
  accessor.list("min", lows).list("max", highs);
  return accessor;
}

}  // namespace

std::uint32_t GlbFile::add_key_values(const std::vector<float>& values, std::size_t width) {
  return accessors_.add(float_accessor(values, width, kNoTarget));
}

std::uint32_t GlbFile::add_key_times(const std::vector<float>& times) {
  return accessors_.add(with_bounds(float_accessor(times, 1, kNoTarget), times, 1));
}

std::uint32_t GlbFile::add_vertex_attribute(const std::vector<Vec3>& vectors) {
  const std::vector<float> values = as_floats(vectors);
  return accessors_.add(with_bounds(float_accessor(values, 3, kArrayBuffer), values, 3));
}

std::uint32_t GlbFile::add_vertex_attribute(const std::vector<float>& values, std::size_t width) {
  return accessors_.add(float_accessor(values, width, kArrayBuffer));
}

std::uint32_t GlbFile::add_file(std::string_view bytes) {
  const std::uint32_t view = add_view(bytes, kNoTarget);
  buffer_.append(std::string((4 - bytes.size() % 4) % 4, '\0'));  // the arrays that follow must be aligned
  return view;
}

std::uint32_t GlbFile::add_triangles(const std::vector<Triangle>& triangles) {
  return accessors_.add(JsonLine()
                            .number("bufferView", add_view(bytes_of(triangles), kElementArrayBuffer))
                            .number("componentType", kUnsignedInt)
                            .number("count", static_cast<double>(3 * triangles.size()))
                            .text("type", "SCALAR"));
}

std::uint32_t GlbFile::add_joints(const std::vector<std::uint16_t>& joints) {
  const std::size_t count = joints.size() / 4;
  return accessors_.add(JsonLine()
                            .number("bufferView", add_view(bytes_of(joints), kArrayBuffer))
                            .number("componentType", kUnsignedShort)
                            .number("count", static_cast<double>(count))
                            .text("type", "VEC4"));
}

std::uint32_t GlbFile::add_matrices(const std::vector<float>& columns) {
  return accessors_.add(float_accessor(columns, 16, kNoTarget));
}

std::uint32_t GlbFile::add_weights_in_turn(std::size_t targets) {
  constexpr std::size_t kMostTargets = 65'535;  // their square is counted in 32 bits
  if (targets > kMostTargets) {
    throw InputError(file_.path().string() + " can hold " + std::to_string(kMostTargets) +
                     " keys of a deformable; use --reduce-keys or --frames");
  }
  if (targets <= kMostDenseTargets) {
    std::vector<float> weights(targets * targets);
    for (std::size_t i = 0; i < targets; ++i) weights[i * (targets + 1)] = 1;
    return add_key_values(weights, 1);
  }
  std::vector<std::uint32_t> places(targets);
  for (std::size_t i = 0; i < targets; ++i) places[i] = static_cast<std::uint32_t>(i * (targets + 1));
  JsonLine sparse = JsonLine().number("count", static_cast<double>(targets));
  sparse.object(
      "indices",
      JsonLine().number("bufferView", add_view(bytes_of(places), kNoTarget)).number("componentType", kUnsignedInt));
  sparse.object("values",
                JsonLine().number("bufferView", add_view(bytes_of(std::vector<float>(targets, 1)), kNoTarget)));
  return accessors_.add(JsonLine()
                            .number("componentType", kFloat)
                            .number("count", static_cast<double>(targets * targets))
                            .text("type", "SCALAR")
                            .object("sparse", sparse));
}

JsonLine GlbFile::float_accessor(const std::vector<float>& values, std::size_t width, int target) {
  const std::size_t count = values.size() / width;
  return JsonLine()
      .number("bufferView", add_view(bytes_of(values), target))
      .number("componentType", kFloat)
      .number("count", static_cast<double>(count))
      .text("type", width == 1    ? "SCALAR"
                    : width == 16 ? "MAT4"
                                  : "VEC" + std::to_string(width));
}

std::uint32_t GlbFile::add_view(std::string_view bytes, int target) {
  JsonLine view;
  view.number("buffer", 0)
      .number("byteOffset", static_cast<double>(buffer_.size()))
      .number("byteLength", static_cast<double>(bytes.size()));
  if (target != kNoTarget) view.number("target", target);
  buffer_.append(bytes);
  return views_.add(view);
}

void GlbFile::write(JsonLine document) {
  JsonList extensions;
  for (const std::string& name : extensions_) extensions.add(name);
  if (!extensions.empty()) document.list("extensionsUsed", extensions);
  const std::uint64_t binary_bytes = buffer_.size();
  if (binary_bytes > 0) {
    document.list("accessors", accessors_)
        .list("bufferViews", views_)
        .list("buffers", JsonList(JsonLine().number("byteLength", static_cast<double>(binary_bytes))));
  }
  std::string json = document.str();
  json.append((4 - json.size() % 4) % 4, ' ');
  const std::uint64_t total =
      kFileHeaderBytes + kChunkHeaderBytes + json.size() + (binary_bytes > 0 ? kChunkHeaderBytes + binary_bytes : 0);
  if (total > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError(file_.path().string() + " would pass glTF's limit of 4 GB; use --reduce-keys or --frames");
  }
  const auto write_words = [&](const std::vector<std::uint32_t>& words) { file_.write(bytes_of(words)); };
  write_words({kMagic, kContainerVersion, static_cast<std::uint32_t>(total)});
  write_words({static_cast<std::uint32_t>(json.size()), kJsonChunk});
  file_.write(json);
  if (binary_bytes == 0) return;
  write_words({static_cast<std::uint32_t>(binary_bytes), kBinaryChunk});
  buffer_.copy_to(file_);
}

}  // namespace kiln
