#include "io/export/gltf/morph_targets.h"

#include "core/geometry/tessellate.h"

namespace kiln {
namespace {

Tessellation with_creases(std::vector<Vec3> vertices, const std::vector<Triangle>& triangles) {
  return tessellate({{{Mesh{std::make_shared<TriangleMesh>(TriangleMesh{std::move(vertices), triangles})}}}});
}

// `now` with the vertices that `base` was split into.
ShadedMesh split_like(const ShadedMesh& base, const Tessellation& now) {
  ShadedMesh result{{base.mesh.vertices, {}}, base.normals};
  for (std::size_t corner = 0; corner < now.corner_normals.size(); ++corner) {
    const std::uint32_t vertex = base.mesh.triangles[corner / 3][corner % 3];
    result.mesh.vertices[vertex] = now.mesh.vertices[now.mesh.triangles[corner / 3][corner % 3]];
    result.normals[vertex] = now.corner_normals[corner];
  }
  return result;
}

JsonLine add_attributes(GlbFile& glb, const ShadedMesh& shaded) {
  JsonLine attributes;
  attributes.number("POSITION", glb.add_vertex_attribute(shaded.mesh.vertices));
  attributes.number("NORMAL", glb.add_vertex_attribute(shaded.normals));
  return attributes;
}

}  // namespace

JsonLine add_morphing_primitive(GlbFile& glb, DeformableMesh mesh, const std::vector<std::size_t>& keys,
                                const ToYUpMetres& convert) {
  const bool keeps_creases = mesh.animation().item().kind == DeformableKind::kSoftBody;
  ShadedMesh base;
  JsonList targets;
  for (const std::size_t key : keys) {
    ShadedMesh now{{convert.points(mesh.vertices(key)), mesh.triangles()}, {}};
    if (keeps_creases) {
      const Tessellation creased = with_creases(now.mesh.vertices, mesh.triangles());
      now = targets.empty() ? split_at_creases(creased) : split_like(base, creased);
    } else {
      now.normals = mesh.normals(now.mesh.vertices, key);
    }
    if (targets.empty()) base = now;
    for (std::size_t i = 0; i < now.normals.size(); ++i) {
      now.mesh.vertices[i] -= base.mesh.vertices[i];
      now.normals[i] -= base.normals[i];
    }
    targets.add(add_attributes(glb, now));
  }
  JsonLine primitive;
  primitive.object("attributes", add_attributes(glb, base));
  primitive.list("targets", targets).number("indices", glb.add_triangles(base.mesh.triangles));
  return primitive;
}

}  // namespace kiln
