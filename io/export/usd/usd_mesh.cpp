#include "io/export/usd/usd_mesh.h"

#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_materials.h"

namespace kiln {
namespace {

template <class T>
const char* interpolation_of(const Primvar<T>& primvar) {
  return primvar.indices.empty() ? "vertex" : "faceVarying";
}

template <class T>
void write_primvar(UsdaWriter& layer, const std::string& type, const std::string& name, const Primvar<T>& primvar,
                   const std::string& values, const std::string& display_name = {}) {
  std::vector<std::string> metadata{usd_interpolation(interpolation_of(primvar)).front()};
  if (!display_name.empty()) metadata.insert(metadata.begin(), "displayName = " + usd_string(display_name));
  layer.set(type + " primvars:" + name, values, metadata);
  layer.set("int[] primvars:" + name + ":indices", primvar.indices.empty() ? "None" : usd_integers(primvar.indices));
}

}  // namespace

void write_faces(UsdaWriter& layer, const RenderMesh& mesh) {
  layer.set("int[] faceVertexCounts", usd_integers(mesh.face_sizes));
  layer.set("int[] faceVertexIndices", usd_integers(mesh.corners));
  layer.set("uniform token subdivisionScheme", usd_string("none"));
}

void write_still_mesh(UsdaWriter& layer, const RenderMesh& mesh, bool two_sided) {
  std::vector<Vec3> normals(mesh.normals.values.size());
  std::ranges::transform(mesh.normals.values, normals.begin(), to_vec3);
  layer.set("uniform bool doubleSided", two_sided ? "1" : "0");
  layer.set("float3[] extent", usd_extent(bounds_of(mesh.vertices)));
  write_faces(layer, mesh);
  layer.set("normal3f[] normals", usd_normals(mesh, normals), normals_interpolation(mesh));
  layer.set("point3f[] points", usd_array(mesh.vertices, usd_float3));
}

void write_uv_sets(UsdaWriter& layer, const RenderMesh& mesh) {
  for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set) {
    const auto& [name, uvs] = mesh.uv_sets[set];
    const std::string values = usd_array(uvs.values, [](const Float2& uv) { return usd_float2({uv[0], uv[1]}); });
    write_primvar(layer, "texCoord2f[]", uv_primvar_name(set), uvs, values, name);
  }
}

void write_vertex_colours(UsdaWriter& layer, const RenderMesh& mesh) {
  const Primvar<Rgba>& colours = mesh.colours;
  if (colours.empty()) return;
  write_primvar(layer, "color3f[]", "displayColor", colours, usd_array(colours.values, [](const Rgba& c) {
                  return usd_float3({c[0], c[1], c[2]});
                }));
  if (std::ranges::all_of(colours.values, [](const Rgba& c) { return c[3] == 1; })) return;
  write_primvar(layer, "float[]", "displayOpacity", colours,
                usd_array(colours.values, [](const Rgba& c) { return usd_float(c[3]); }));
}

// The attribute cannot have indices. Most values serve several corners, so each is made into text only once.
std::string usd_normals(const RenderMesh& mesh, const std::vector<Vec3>& values) {
  if (mesh.normals.indices.empty()) return usd_array(values, usd_float3);
  std::string texts;
  std::vector<std::size_t> starts{0};
  for (const Vec3& normal : values) starts.push_back(texts.append(usd_float3(normal)).size());
  return usd_array(mesh.normals.indices, [&](std::uint32_t index) {
    return std::string_view(texts).substr(starts[index], starts[index + 1] - starts[index]);
  });
}

std::array<std::string, 1> normals_interpolation(const RenderMesh& mesh) {
  return usd_interpolation(interpolation_of(mesh.normals));
}

std::vector<std::string> subset_names(const UsedSlots& slots) {
  std::vector<std::string> names;
  for (std::size_t used = 0; used < slots.size() && slots.size() > 1; ++used) {
    const MaterialSlot& slot = slots[used];
    if (slot.look) {
      names.push_back(slot.look->name.empty() ? "material" : slot.look->name);
    } else {
      names.emplace_back(slot.material != kNone ? "inner" : "outer");
    }
  }
  return prim_names(names);
}

std::vector<std::string> subset_indices(const RenderMesh& mesh, const UsedSlots& slots) {
  if (slots.size() < 2) return {};
  std::vector<std::vector<std::uint32_t>> faces(slots.size());
  for (std::uint32_t face = 0; face < mesh.face_sizes.size(); ++face) faces[slots.of_face(mesh, face)].push_back(face);
  std::vector<std::string> arrays(faces.size());
  std::ranges::transform(faces, arrays.begin(), usd_integers);
  return arrays;
}

}  // namespace kiln
