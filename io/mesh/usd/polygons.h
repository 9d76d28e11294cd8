// The faces of a gprim, and how its primvars lie on them.
#pragma once

#include "core/scene/mesh_file.h"
#include "io/usd/reply.h"

namespace kiln::usd {

// kiln leaves out holes and faces with under three corners, and winds all faces one way. This knows the way back.
class Polygons {
 public:
  explicit Polygons(const Reply& given);  // throws InputError if its arrays do not fit each other

  RenderMesh mesh;  // with no attributes, unless it is an implicit shape
  std::optional<MeshForm> form;
  std::vector<std::uint32_t> given_faces;  // for each face, its number in the file
  std::size_t given_face_count = 0, points_and_lines = 0;

  // Empty if its values do not fit the faces.
  template <class T>
  Primvar<T> primvar(const Reply& given) const {
    Primvar<T> result{unpacked<T>(given.at("values"))};
    std::optional<std::vector<std::uint32_t>> indices = indices_of(given, result.values.size());
    if (!indices) return {};
    result.indices = std::move(*indices);
    return result;
  }

 private:
  void read_faces(const Reply& given);
  std::optional<std::vector<std::uint32_t>> indices_of(const Reply& primvar, std::size_t values) const;

  std::vector<std::uint32_t> given_corners_;  // for each corner, its number in the file
};

std::vector<Vec3> points_in(const Reply& packed);  // throws InputError unless they are finite

}  // namespace kiln::usd
