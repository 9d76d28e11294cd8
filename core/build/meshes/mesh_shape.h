// Makes a collision shape of a mesh.
#pragma once

#include <string>
#include <string_view>

#include "core/build/meshes/mesh_use.h"
#include "core/geometry/render_mesh.h"
#include "core/mesh/decomposition.h"
#include "core/mesh/repair.h"
#include "core/scene/keywords.h"

namespace kiln {

struct RepairedMesh {
  std::shared_ptr<const TriangleMesh> mesh;
  std::shared_ptr<const MeshAnimation> animation;
  Repairs repairs;
  std::shared_ptr<const RenderSurface> render;
};

// A mesh as a scene or a file gives it.
struct SourceMesh {
  TriangleMesh mesh;
  MeshAnimation animation;  // one without times is none
  RenderSurface render;     // with the same vertices; it has no mesh if the triangles are all there is to show
  bool numbers_points_by_first_use = false;
};

// Throws InputError if a coordinate is out of range or no triangle has an area.
RepairedMesh repaired(SourceMesh source);

// The same mesh under a stretch or a mirror.
RepairedMesh stretched(const RepairedMesh& source, const Mat3& stretch);

// "welded 16 vertices, turned 2 triangles", or nothing.
std::string describe(const Repairs& repairs);

struct MeshShape {
  Shape shape;
  Shape display;  // the mesh, if the shape simplifies it; otherwise empty
  MeshForm form = MeshForm::kSoup;
  std::string detail;  // how it came out, for people
  std::vector<Caveat> caveats;
};

bool is_flat(const RepairedMesh& source);  // so that it has no convex hull

// The triangles themselves: a solid if they are closed, and otherwise a soup.
Shape as_it_is(const RepairedMesh& source);

struct FormChoice {
  MeshForm form;
  const char* reason;
};

// The cheapest form that is true to the mesh.
FormChoice choose_form(const RepairedMesh& source, bool dynamic);

// Throws InputError if the mesh has no volume and the form needs one.
MeshShape make_mesh_shape(const RepairedMesh& source, MeshForm form, const DecompositionLimits& limits);

}  // namespace kiln
