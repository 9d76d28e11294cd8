// Packs the points of one deformable, set of particles or liquid surface, which page/tracks.js unpacks.
//
// Samples come in chunks that can be unpacked on their own. A sample is 6 doubles (the quantum of length, the count
// before thinning, 1 if asleep, and the force on the pins), and then zigzag varints, in which a 0 is followed by the
// number of further zeros. They are: the numbers of points, channels and triangles; a link for each point; each channel
// for all the points; and the triangles' corners. Links and corners are each stored less the one before.
//
// A link is -1 for a new point, or else how many points of the last sample were dropped just before this one. A new
// point's value is foretold by the point before it. An old one is expected to repeat its last step, and to miss by as
// much as the old point before it did. What is stored is the surprise, in quanta.
#pragma once

#include <string>
#include <vector>

#include "core/geometry/triangle_mesh.h"
#include "core/math/quat.h"

namespace kiln {

struct ShownPoints {
  std::vector<std::uint64_t> ids;  // rising; none for a surface, whose points are new in each sample
  std::vector<Vec3> positions;
  std::vector<double> widths, temperatures, ages;  // of particles
  std::vector<std::uint32_t> shapes;               // of debris, as are the rotations
  std::vector<Quat> rotations;
  std::vector<Triangle> triangles;  // of a surface
  double quantum = 0;               // the rounding of lengths that would suit this sample
  std::size_t whole_count = 0;
  bool asleep = false;
  Vec3 pin_force;
};

class PointPacker {
 public:
  static constexpr std::size_t kSamplesPerChunk = 12;
  static constexpr double kTemperatureQuantum = 4, kAgeQuantum = 1.0 / 256;  // K, and a share
  static constexpr double kRotationQuantum = 1.0 / 512;                      // of a quaternion

  std::size_t samples_held() const { return samples_held_; }

  void add(const ShownPoints& points);
  std::string take_chunk();  // and starts the next

 private:
  struct History {
    std::vector<std::int64_t> values, steps;
  };

  void put(std::int64_t value);
  void end_zeros();
  void put_links(const std::vector<std::size_t>& links);
  void put_channel(std::vector<std::int64_t> values, const std::vector<std::size_t>& links, History& history);

  std::vector<std::uint64_t> ids_;  // of the last sample
  std::array<History, 11> channels_;
  double quantum_ = 0;
  std::int64_t zeros_ = 0;  // that are not yet in bytes_
  std::size_t samples_held_ = 0;
  std::string bytes_;
};

}  // namespace kiln
