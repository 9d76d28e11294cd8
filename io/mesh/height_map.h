#pragma once

#include <filesystem>

#include "core/geometry/triangle_mesh.h"

namespace kiln {

struct HeightMap {
  std::size_t columns = 0;
  std::vector<double> heights;  // row by row

  std::size_t rows() const { return columns == 0 ? 0 : heights.size() / columns; }
};

// An image (.png, .pgm, or square 16-bit .r16 or .raw) gives heights from 0 to 1, and a table (.csv, .tsv or .txt) its
// own numbers. Throws InputError, naming the file.
HeightMap read_height_map(const std::filesystem::path& file);

// Centred on the origin with y up: columns follow each other along x, and rows along z.
TriangleMesh triangulate(const HeightMap& map, double width, double depth, double height_scale);

}  // namespace kiln
