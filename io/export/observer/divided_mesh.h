// A mesh whose edges are halved until they are short enough to bend.
#pragma once

#include <functional>

#include "io/export/observer/view.h"

namespace kiln {

// The longest that an edge may be, from where its middle is. So faces that share an edge divide it alike, and no crack
// opens between them.
using EdgeLimit = std::function<double(const Vec3& middle)>;

// Vertices that differ only in their attributes share a point.
struct DividedMesh {
  struct Part {
    FaceMaterial material;
    FaceSet faces;
    std::vector<std::uint32_t> points;  // by vertex
  };

  // The vertices of a mesh that `can_tear` are shaded apart even if they are at one place. Throws InputError if the
  // points would be too many.
  DividedMesh(const RenderMesh& mesh, const Shot& shot, std::uint32_t material, const EdgeLimit& limit, bool can_tear);

  // Adds the new points to any pose of the mesh's vertices.
  std::vector<Vec3> points(std::vector<Vec3> vertices) const;

  std::vector<Part> parts;                           // one for each material
  std::vector<std::array<std::uint32_t, 2>> halved;  // the two points that each new one lies between
};

}  // namespace kiln
