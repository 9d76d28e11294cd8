#include "io/export/observer/divided_mesh.h"

#include <map>
#include <unordered_map>

#include "core/base/error.h"
#include "io/export/gltf/flat_mesh.h"

namespace kiln {
namespace {

// What has been made for the middles of edges.
class Middles {
 public:
  // That of the edge, and whether it is `fresh` because the edge had none.
  std::pair<std::uint32_t, bool> of(std::uint32_t a, std::uint32_t b, std::size_t fresh) {
    const auto [entry, is_new] = made_.try_emplace(std::uint64_t{std::min(a, b)} << 32 | std::max(a, b), fresh);
    return {entry->second, is_new};
  }

 private:
  std::unordered_map<std::uint64_t, std::uint32_t> made_;
};

template <class Floats>
void add_mean(std::vector<Floats>& values, std::uint32_t a, std::uint32_t b) {
  Floats mean{};
  for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = (values[a][i] + values[b][i]) / 2;
  values.push_back(mean);
}

class EdgeDivider {
 public:
  EdgeDivider(DividedMesh& mesh, std::vector<Vec3> points, const EdgeLimit& limit)
      : mesh_(mesh), points_(std::move(points)), limit_(limit) {}

  // The longest edge goes first, which keeps triangles from growing thin: Rivara 1984.
  void divide(DividedMesh::Part& part) {
    vertices_ = welds_ = {};
    std::vector<Triangle> waiting(part.faces.triangles.rbegin(), part.faces.triangles.rend());
    part.faces.triangles.clear();
    while (!waiting.empty()) {
      const Triangle triangle = waiting.back();
      waiting.pop_back();
      int side = 0;
      double longest = 0;
      for (int i = 0; i < 3; ++i) {
        const Vec3 a = points_[part.points[triangle[i]]], b = points_[part.points[triangle[(i + 1) % 3]]];
        if (const double size = length(b - a); size > longest && size > limit_((a + b) / 2)) {
          longest = size;
          side = i;
        }
      }
      if (longest == 0) {
        part.faces.triangles.push_back(triangle);
        continue;
      }
      const std::uint32_t a = triangle[side], b = triangle[(side + 1) % 3], apex = triangle[(side + 2) % 3];
      const std::uint32_t middle = vertex_between(part, a, b);
      waiting.push_back({middle, b, apex});
      waiting.push_back({a, middle, apex});
    }
  }

 private:
  std::uint32_t point_between(std::uint32_t a, std::uint32_t b) {
    constexpr std::size_t kMostNewPoints = 4'000'000;
    const auto [point, is_new] = new_points_.of(a, b, points_.size());
    if (!is_new) return point;
    if (mesh_.halved.size() == kMostNewPoints) throw InputError("would need over 4 million new vertices");
    points_.push_back((points_[a] + points_[b]) / 2);
    mesh_.halved.push_back({a, b});
    return point;
  }

  std::uint32_t vertex_between(DividedMesh::Part& part, std::uint32_t a, std::uint32_t b) {
    const auto [vertex, is_new] = vertices_.of(a, b, part.points.size());
    if (!is_new) return vertex;
    FaceSet& faces = part.faces;
    part.points.push_back(point_between(part.points[a], part.points[b]));
    faces.welds.push_back(welds_.of(faces.welds[a], faces.welds[b], vertex).first);
    add_mean(faces.colours, a, b);
    for (std::vector<Float2>& uvs : faces.uv_sets) add_mean(uvs, a, b);
    return vertex;
  }

  DividedMesh& mesh_;
  std::vector<Vec3> points_;
  const EdgeLimit& limit_;
  Middles new_points_, vertices_, welds_;
};

// The colour of a look with no texture moves to the vertices, since a Doppler shift may brighten it.
DividedMesh::Part part_of(const FlatMesh& flat, const RenderMesh& mesh, std::size_t slot, const FaceMaterial& shown,
                          const Look& look, bool can_tear) {
  DividedMesh::Part part{.material = shown};
  FaceSet& faces = part.faces;
  faces.uv_sets.resize(flat.uv_sets.size());
  std::unordered_map<std::uint32_t, std::uint32_t> vertices;
  std::map<std::pair<std::array<double, 3>, Float3>, std::uint32_t> welds;
  const auto add_vertex = [&](std::size_t copy) {
    const std::uint32_t point = flat.sources[copy];
    const Vec3 place = can_tear ? splat(point) : mesh.vertices[point];
    const Float3& normal = mesh.normals.values[flat.normal_sources[copy]];
    faces.welds.push_back(welds.try_emplace({{place.x, place.y, place.z}, normal}, part.points.size()).first->second);
    part.points.push_back(point);
    Rgba& colour = faces.colours.emplace_back(Rgba{1, 1, 1, 1});
    for (std::size_t i = 0; i < 4 && shown.has_vertex_colours; ++i) colour[i] = flat.colours[4 * copy + i];
    for (std::size_t i = 0; i < 3 && !look.colour_map; ++i) colour[i] *= static_cast<float>(look.colour[i]);
    for (std::size_t set = 0; set < flat.uv_sets.size(); ++set)
      faces.uv_sets[set].push_back({flat.uv_sets[set][2 * copy], 1 - flat.uv_sets[set][2 * copy + 1]});
  };
  for (Triangle triangle : flat.triangles[slot]) {
    for (std::uint32_t& corner : triangle) {
      const auto [entry, is_new] = vertices.try_emplace(corner, part.points.size());
      if (is_new) add_vertex(corner);
      corner = entry->second;
    }
    faces.triangles.push_back(triangle);
  }
  return part;
}

}  // namespace

DividedMesh::DividedMesh(const RenderMesh& mesh, const Shot& shot, std::uint32_t material, const EdgeLimit& limit,
                         bool can_tear) {
  const FlatMesh flat(mesh, ToYUpMetres(Shot{}), false);
  EdgeDivider divider(*this, mesh.vertices, limit);
  for (std::size_t slot = 0; slot < flat.triangles.size(); ++slot) {
    const FaceMaterial shown = flat.slots.shown(slot, shot, material);
    divider.divide(parts.emplace_back(part_of(flat, mesh, slot, shown, look_of(shown, shot), can_tear)));
  }
}

std::vector<Vec3> DividedMesh::points(std::vector<Vec3> vertices) const {
  vertices.reserve(vertices.size() + halved.size());
  for (const auto& [a, b] : halved) vertices.push_back((vertices[a] + vertices[b]) / 2);
  return vertices;
}

}  // namespace kiln
