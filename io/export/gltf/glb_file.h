// The container of a binary glTF file: its JSON, and one buffer with the accessors into it.
#pragma once

#include <set>
#include <vector>

#include "core/geometry/triangle_mesh.h"
#include "io/export/scratch_file.h"
#include "io/json/json_text.h"

namespace kiln {

class GlbFile {
 public:
  explicit GlbFile(AtomicFile& file) : file_(file), buffer_(file) {}

  const std::filesystem::path& path() const { return file_.path(); }

  // These return an accessor's index. `width` is the number of floats in an item: 1 to 4.
  std::uint32_t add_key_values(const std::vector<float>& values, std::size_t width);
  std::uint32_t add_key_times(const std::vector<float>& times);
  std::uint32_t add_vertex_attribute(const std::vector<Vec3>& vectors);
  std::uint32_t add_vertex_attribute(const std::vector<float>& values, std::size_t width);
  std::uint32_t add_triangles(const std::vector<Triangle>& triangles);
  std::uint32_t add_joints(const std::vector<std::uint16_t>& joints);  // four for each vertex
  std::uint32_t add_matrices(const std::vector<float>& columns);       // of 4 by 4

  // The weights that show each of `targets` morph targets in turn. They grow with its square, so past 16 MB only
  // those that are not 0 take room, which some programs cannot read.
  static constexpr std::size_t kMostDenseTargets = 2048;
  std::uint32_t add_weights_in_turn(std::size_t targets);

  std::uint32_t add_file(std::string_view bytes);  // returns a buffer view's index
  void use_extension(const std::string& name) { extensions_.insert(name); }

  // Adds the extensions, the accessors and the buffer to `document`, and writes the file.
  void write(JsonLine document);

 private:
  JsonLine float_accessor(const std::vector<float>& values, std::size_t width, int target);
  std::uint32_t add_view(std::string_view bytes, int target);

  AtomicFile& file_;
  ScratchFile buffer_;  // the JSON comes first in the file, and is known last
  JsonList views_, accessors_;
  std::set<std::string> extensions_;
};

}  // namespace kiln
