// The deformables, particles and liquids of a preview. Each is a track: the deformables first, in the shot's order.
#pragma once

#include <functional>

#include "core/frame/shot.h"
#include "io/export/preview/point_packer.h"
#include "io/json/json_text.h"

namespace kiln {

// The points that a page holds, summed over its samples. They take about 3, 5 and 12 bytes each.
struct PageBudget {
  std::size_t deformable_points = 12'000'000, particles = 6'000'000, surface_vertices = 3'000'000;
};

class PointTracks {
 public:
  using ChunkWriter = std::function<void(std::size_t track, std::string_view chunk)>;

  PointTracks(const Shot& shot, const PageBudget& budget, ChunkWriter write_chunk);

  void add(const Frame& frame);

  // After the last frame.
  JsonList describe() const;
  const std::vector<Split>& splits_of(std::size_t deformable) const { return tracks_[deformable].splits; }

 private:
  struct Track {
    PointPacker packer;
    Aabb action;             // of most of its points, in all samples
    double top_speed = 0;    // of most of them
    double least_share = 1;  // of its points that any sample keeps
    double layers = 0;       // how many particles deep it has been, on average over its outline
    bool mortal = false;     // some of its particles age
    std::vector<Split> splits;
    std::optional<std::size_t> lost_at;  // the first sample in which a deformable has left kill_bounds
  };

  void add_deformable(std::size_t index, const DeformableSample& sample);
  void add_particles(std::size_t index, const ParticleSample& sample, std::size_t most_particles,
                     std::size_t most_vertices);
  void pack(std::size_t index, const ShownPoints& points);
  JsonLine describe_track(std::size_t index, const std::string& name, const std::string& kind,
                          std::uint32_t material) const;

  const Shot& shot_;
  PageBudget budget_;
  ChunkWriter write_chunk_;
  std::size_t samples_, added_ = 0;
  std::size_t stride_ = 1;  // deformables are kept in every so many samples, and in the last
  std::vector<Track> tracks_;
};

}  // namespace kiln
