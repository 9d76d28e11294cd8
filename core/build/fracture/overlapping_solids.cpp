#include "core/build/fracture/overlapping_solids.h"

#include "core/base/disjoint_sets.h"
#include "core/build/fracture/components.h"
#include "core/geometry/shape_extent.h"
#include "core/geometry/shown_mesh.h"

namespace kiln {
namespace {

void add_moved_parts(const Shape& from, const Vec3& move, Shape& to) {
  for (const Part& part : from.parts)
    to.parts.push_back({part.primitive, {part.pose.position + move, part.pose.rotation}});
}

bool share_volume(const Fragment& a, const Fragment& b) {
  Shape both = a.shape;
  add_moved_parts(b.shape, b.pivot - a.pivot, both);
  return mass_properties(both).volume < summed_mass_properties(both).volume;
}

// The displays of several fragments as one mesh, with all their inner faces last.
Shape as_one_mesh(const Shape& displays) {
  Mesh whole{.solid = true};
  TriangleMesh mesh;
  std::vector<Triangle> inner;
  for (const Part& part : displays.parts) {
    const Mesh& own = std::get<Mesh>(part.primitive);
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const Vec3& vertex : own.mesh->vertices) mesh.vertices.push_back(to_parent(part.pose, vertex));
    std::size_t outer = own.mesh->triangles.size() - own.inner.triangles;
    for (const auto& [a, b, c] : own.mesh->triangles) {
      (outer > 0 ? mesh.triangles : inner).push_back({first + a, first + b, first + c});
      outer -= outer > 0 ? 1 : 0;
    }
    whole.inner = {static_cast<std::uint32_t>(inner.size()), own.inner.material};
  }
  mesh.triangles.insert(mesh.triangles.end(), inner.begin(), inner.end());
  whole.mesh = std::make_shared<TriangleMesh>(std::move(mesh));
  whole.render = std::make_shared<RenderSurface>(
      RenderSurface{std::make_shared<RenderMesh>(shown_mesh(displays, ShownGeometry::kDisplay))});
  return {{{whole}}};
}

Fragment joined(std::span<const Fragment* const> members, bool keeps_pivot) {
  Shape whole;
  for (const Fragment* member : members) add_moved_parts(member->shape, member->pivot, whole);
  const MassProperties mass = mass_properties(whole);
  Fragment fragment{members[0]->cell, keeps_pivot ? Vec3{} : mass.centre, mass.centre, mass.volume};
  for (const Fragment* member : members) {
    add_moved_parts(member->shape, member->pivot - fragment.pivot, fragment.shape);
    add_moved_parts(member->display, member->pivot - fragment.pivot, fragment.display);
  }
  fragment.display = as_one_mesh(fragment.display);
  return fragment;
}

}  // namespace

std::vector<Part> separate_shells(const Shape& shape) {
  std::vector<Part> parts;
  for (const Part& part : shape.parts) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr) {
      parts.push_back(part);
      continue;
    }
    for (SolidComponent& shell : components_of(make_piece(*mesh->mesh), 0))
      parts.push_back({Mesh{std::make_shared<TriangleMesh>(std::move(shell.mesh)), true}, part.pose});
  }
  return parts;
}

void join_overlapping(std::vector<Fragment>& fragments, bool keeps_pivot) {
  std::vector<Aabb> bounds;
  bounds.reserve(fragments.size());
  for (const Fragment& fragment : fragments) bounds.push_back(bounds_of(fragment.shape, {fragment.pivot}));
  DisjointSets sets(fragments.size());
  for (std::uint32_t i = 0; i < fragments.size(); ++i) {
    for (std::uint32_t j = 0; j < i; ++j) {
      if (sets.root_of(i) != sets.root_of(j) && overlaps(bounds[i], bounds[j]) &&
          share_volume(fragments[i], fragments[j]))
        sets.join(i, j);
    }
  }
  std::vector<std::vector<const Fragment*>> groups(fragments.size());
  for (std::uint32_t i = 0; i < fragments.size(); ++i) groups[sets.root_of(i)].push_back(&fragments[i]);
  std::vector<Fragment> result;
  for (const std::vector<const Fragment*>& group : groups) {
    if (!group.empty()) result.push_back(group.size() == 1 ? *group[0] : joined(group, keeps_pivot));
  }
  fragments = std::move(result);
}

}  // namespace kiln
