#include "core/build/fracture/components.h"

#include "core/base/ids.h"
#include "core/build/fracture/face_triangles.h"
#include "core/mesh/surface_index.h"
#include "core/mesh/topology.h"

namespace kiln {
namespace {

SolidComponent surface_of(const Piece& piece) {
  SolidComponent whole{{piece.vertices, {}}};
  for (const bool is_cut : {false, true}) {
    const std::size_t before = whole.mesh.triangles.size();
    for (std::uint32_t face = 0; face < piece.faces.size(); ++face) {
      if (piece.faces[face].is_cut == is_cut) triangulate_face(piece, piece.faces[face], whole.mesh.triangles);
      whole.faces.resize(whole.mesh.triangles.size(), face);
    }
    if (is_cut) whole.cut_triangles = whole.mesh.triangles.size() - before;
  }
  return whole;
}

// One for each set of vertices that has triangles.
std::vector<SolidComponent> split(const SolidComponent& whole, DisjointSets& sets) {
  const auto& [vertices, triangles] = whole.mesh;
  std::vector<SolidComponent> components;
  std::vector<std::uint32_t> component_of(vertices.size(), kNone), new_index(vertices.size(), kNone);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    std::uint32_t& index = component_of[sets.root_of(triangles[i][0])];
    if (index == kNone) {
      index = components.size();
      components.emplace_back();
    }
    SolidComponent& component = components[index];
    for (std::uint32_t& corner : component.mesh.triangles.emplace_back(triangles[i])) {
      if (new_index[corner] == kNone) {
        new_index[corner] = component.mesh.vertices.size();
        component.mesh.vertices.push_back(vertices[corner]);
      }
      corner = new_index[corner];
    }
    component.faces.push_back(whole.faces[i]);
    if (i + whole.cut_triangles >= triangles.size()) ++component.cut_triangles;
  }
  return components;
}

double enclosed_volume(const SolidComponent& component) { return enclosed_mass_properties(component.mesh).volume; }

// The smallest of the outward shells that hold the hollow, or kNone.
std::uint32_t shell_around(const SolidComponent& hollow, const std::vector<SolidComponent>& shells,
                           std::span<const double> volumes) {
  std::uint32_t best = kNone;
  for (std::uint32_t i = 0; i < shells.size(); ++i) {
    if (volumes[i] <= -enclosed_volume(hollow) || (best != kNone && volumes[i] >= volumes[best])) continue;
    if (SurfaceIndex(shells[i].mesh).encloses(hollow.mesh.vertices[0])) best = i;
  }
  return best;
}

}  // namespace

std::vector<SolidComponent> components_of(const Piece& piece, double least_volume) {
  const SolidComponent whole = surface_of(piece);
  DisjointSets sets(whole.mesh.vertices.size());
  std::vector<std::uint32_t> shell_vertices;  // one of each shell, in the order that `split` makes them
  for (const auto& [a, b, c] : whole.mesh.triangles) {
    sets.join(a, b);
    sets.join(a, c);
  }
  std::vector<bool> seen(whole.mesh.vertices.size());
  for (const Triangle& triangle : whole.mesh.triangles) {
    const std::uint32_t vertex = sets.root_of(triangle[0]);
    if (!seen[vertex]) shell_vertices.push_back(vertex);
    seen[vertex] = true;
  }

  std::vector<SolidComponent> components = split(whole, sets);
  std::vector<double> volumes;
  std::ranges::transform(components, std::back_inserter(volumes), enclosed_volume);
  if (std::ranges::any_of(volumes, [](double volume) { return volume < 0; })) {
    for (std::size_t i = 0; i < components.size(); ++i) {
      if (volumes[i] >= -least_volume) continue;
      // A mesh that passes through itself can leave a hollow with nothing around it. Its volume must still count.
      const std::uint32_t around = shell_around(components[i], components, volumes);
      const std::size_t owner = around != kNone ? around : std::ranges::max_element(volumes) - volumes.begin();
      sets.join(shell_vertices[i], shell_vertices[owner]);
    }
    components = split(whole, sets);
  }
  std::erase_if(components,
                [&](const SolidComponent& component) { return enclosed_volume(component) <= least_volume; });
  return components;
}

}  // namespace kiln
