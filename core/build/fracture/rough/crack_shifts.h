// How far each vertex of the cracks moves. The old surface stays where it is: its own vertices are fixed, and a crack's
// vertex that lies on it slides along its edge or within its triangle.
#pragma once

#include "core/build/fracture/rough/crack_network.h"
#include "core/build/fracture/rough/crack_noise.h"

namespace kiln {

class CrackShifts {
 public:
  // `triangles` are by face, and cover all of them. The vertices of a shard that is not closed stay too.
  CrackShifts(const CrackNetwork& network, std::span<const std::vector<Triangle>> triangles, const CrackNoise& noise);

  const Vec3& operator[](std::uint32_t vertex) const { return shifts_[vertex]; }

  // Both act fully on these vertices, and ever less on those within about `reach`. They add the vertices whose shifts
  // change to `changed`. Smoothing takes away the small bumps, and scaling the large ones too.
  void smooth(std::span<const std::uint32_t> vertices, double reach, std::vector<std::uint32_t>& changed);
  void scale(std::span<const std::uint32_t> vertices, double factor, double reach, std::vector<std::uint32_t>& changed);

 private:
  struct Fence {
    Vec3 normal;  // unit, and within the vertex's freedom
    double room = 0;
  };
  struct Leeway {
    Mat3 freedom;  // projects a shift onto the plane or line that the vertex must keep to
    std::vector<Fence> fences;
  };

  void find_neighbours(std::span<const std::vector<Triangle>> triangles);
  void find_leeways(const CrackNetwork& network, std::span<const std::vector<Triangle>> triangles);
  void confine(std::uint32_t vertex);
  void relax();
  // Each with a weight that falls from 1 to 0 over `reach`, or over `spread` times the shifts there if that is more.
  std::vector<std::pair<std::uint32_t, double>> around(std::span<const std::uint32_t> vertices, double reach,
                                                       double spread) const;
  std::span<const std::uint32_t> neighbours_of(std::uint32_t vertex) const {
    return {neighbours_.data() + starts_[vertex], starts_[vertex + 1] - starts_[vertex]};
  }

  std::vector<Vec3> points_, shifts_;
  std::vector<std::uint32_t> starts_, neighbours_;
  std::vector<std::uint32_t> leeway_of_;  // by vertex: none if it is free, and 0 if it is fixed
  std::vector<Leeway> leeways_;
};

}  // namespace kiln
