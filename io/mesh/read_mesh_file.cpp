#include "io/mesh/read_mesh_file.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/mesh/assimp/read_with_assimp.h"
#include "io/mesh/fbx/read_fbx.h"
#include "io/mesh/gltf/read_gltf.h"
#include "io/mesh/plain/readers.h"
#include "io/mesh/usd/read_usd.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

using MeshReader = MeshFile (*)(const std::filesystem::path&);

// Null for an unknown format.
MeshReader reader_for(const std::string& extension) {
  // glTF
  if (extension == ".gltf" || extension == ".glb" || extension == ".vrm") return read_gltf;

  // Plain formats
  if (extension == ".obj") return read_obj;
  if (extension == ".ply") return read_ply;
  if (extension == ".stl") return read_stl;

  // The rest
  if (extension == ".fbx") return read_fbx;
  return !extension.empty() && assimp_reads(extension) ? read_with_assimp : nullptr;
}

// What the builder relies on, whichever reader made it.
void check_content(const MeshFile& model, const std::string& name) {
  const auto refuse = [&](const std::string& fault) { throw InputError(name + ": " + fault); };
  for (const MeshFile::Surface& surface : model.surfaces) {
    if (!is_sound(*surface.mesh))
      refuse("a face refers to a vertex or a value that is not there; export the file again");
  }
  bool has_faces = false;
  std::vector<std::size_t> depths;
  for (const MeshFile::Node& node : model.nodes) {
    depths.push_back(node.parent == kNone ? 0 : depths[node.parent] + 1);
    if (depths.back() > kDeepestNodes)
      refuse("its nodes are nested deeper than the limit of " + std::to_string(kDeepestNodes) + "; flatten them");
    for (const std::uint32_t surface : node.surfaces) {
      if (surface >= model.surfaces.size()) refuse("a node refers to a mesh that is not there; export the file again");
      has_faces |= !model.surfaces[surface].mesh->triangles.empty();
    }
  }
  if (has_faces || model.physics) return;
  refuse("the file has no faces; export it again with its surfaces" +
         (model.notes.empty() ? "" : " (" + joined(model.notes, "; ") + ")"));
}

}  // namespace

std::string extension_of(const std::filesystem::path& file) { return lower_case(file.extension().string()); }

double widened(float value) {
  char text[32];
  double result = value;
  std::from_chars(text, std::to_chars(text, text + sizeof text, value).ptr, result);
  return result;
}

bool is_mesh_file(const std::filesystem::path& file) {
  return is_usd_file(file) || reader_for(extension_of(file)) != nullptr;
}

MeshFile read_mesh_file(const std::filesystem::path& file, const StageChoice& choice) {
  const std::string name = file.string();
  if (open_input(file).peek() == std::char_traits<char>::eof()) throw InputError(name + ": the file is empty");
  if (!is_mesh_file(file))
    throw InputError(name + ": unknown kind of mesh file; use .obj, .fbx, .gltf, .glb, .usd, .stl, .ply or .dae");
  if (!is_usd_file(file) && (!choice.variants.empty() || choice.purpose != Purpose::kRender))
    throw InputError(name + R"(: only USD has variants and purposes; remove "variants" and "purpose")");
  MeshFile model = is_usd_file(file) ? read_usd(file, choice) : reader_for(extension_of(file))(file);
  if (std::ranges::count(model.files, name) == 0) model.files.insert(model.files.begin(), name);
  check_content(model, name);
  return model;
}

}  // namespace kiln
