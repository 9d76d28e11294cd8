#include "io/kiln_vdb/encoder.h"

#include <oneapi/tbb/task_arena.h>
#include <openvdb/io/Archive.h>
#include <openvdb/openvdb.h>

#include <sstream>

namespace kiln {
namespace {

constexpr std::int32_t kVdbLayoutVersion = 1;

static_assert(openvdb::FloatTree::LeafNodeType::DIM == kTileWidth, "a tile becomes a leaf");

// OpenVDB's own Stream leaves out the offsets by which readers find one grid without reading the others.
struct SeekableArchive : openvdb::io::Archive {
  void write_to(std::ostream& stream, const openvdb::GridCPtrVec& grids, const openvdb::MetaMap& metadata) const {
    Archive::write(stream, grids, /*seekable=*/true, metadata);
  }
};

bool holds_something(const AirSample& air, std::size_t cell) {
  const float* const velocity = &air.velocity[3 * cell];
  return air.density[cell] != 0 || air.heat[cell] != 0 || velocity[0] != 0 || velocity[1] != 0 || velocity[2] != 0;
}

template <class Grid, class ValueAt>
typename Grid::Ptr grid_of(const AirSample& air, const std::string& name, const ValueAt& value_at) {
  typename Grid::Ptr grid = Grid::create();
  grid->setName(name);
  const double size = air.cell_size > 0 ? air.cell_size : 1;
  grid->setTransform(openvdb::math::Transform::createLinearTransform(size));
  grid->transform().postTranslate(openvdb::Vec3d(size / 2));  // OpenVDB's whole indices are the centres of voxels
  for (std::size_t tile = 0; tile < air.tiles.size(); ++tile) {
    const TileKey& key = air.tiles[tile];
    const openvdb::Coord corner(key[0] * kTileWidth, key[1] * kTileWidth, key[2] * kTileWidth);
    typename Grid::TreeType::LeafNodeType* leaf = nullptr;
    for (int i = 0; i < kTileCells; ++i) {
      const std::size_t cell = tile * kTileCells + i;
      if (!holds_something(air, cell)) continue;
      if (leaf == nullptr) leaf = grid->tree().touchLeaf(corner);
      const openvdb::Coord place(i % kTileWidth, i / kTileWidth % kTileWidth, i / (kTileWidth * kTileWidth));
      leaf->setValueOn(place, value_at(cell));
    }
  }
  return grid;
}

openvdb::GridCPtrVec grids_of(const VolumeFrame& frame) {
  const AirSample& air = *frame.air;
  const auto density = grid_of<openvdb::FloatGrid>(air, "density", [&](std::size_t cell) { return air.density[cell]; });
  const auto temperature = grid_of<openvdb::FloatGrid>(
      air, "temperature", [&](std::size_t cell) { return static_cast<float>(frame.air_temperature + air.heat[cell]); });
  // Renderers blur by it, so it is for a second of playback.
  const auto velocity = grid_of<openvdb::Vec3SGrid>(air, "velocity", [&](std::size_t cell) {
    return openvdb::Vec3s(&air.velocity[3 * cell]) * static_cast<float>(frame.time_scale);
  });
  density->setGridClass(openvdb::GRID_FOG_VOLUME);
  temperature->setGridClass(openvdb::GRID_FOG_VOLUME);
  velocity->setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
  return {density, temperature, velocity};
}

}  // namespace

void kiln_encode_vdb(const VolumeFrame& frame, std::string& bytes) {
  openvdb::initialize();
  openvdb::MetaMap metadata;
  metadata.insertMeta("kiln", openvdb::Int32Metadata(kVdbLayoutVersion));
  metadata.insertMeta("frame", openvdb::DoubleMetadata(frame.frame));
  metadata.insertMeta("units", openvdb::StringMetadata(frame.units));
  metadata.insertMeta("up", openvdb::StringMetadata(frame.up));
  std::ostringstream stream;
  stream.exceptions(std::ios::badbit);
  // OpenVDB would take every core, whatever --threads says.
  tbb::task_arena(1).execute([&] { SeekableArchive().write_to(stream, grids_of(frame), metadata); });
  bytes = std::move(stream).str();
}

}  // namespace kiln
