#include "io/mesh/gltf/document.h"

#include <array>
#include <limits>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/mesh/gltf/schema.h"
#include "io/platform/encoding.h"

namespace kiln::gltf {
namespace {

using nlohmann::json;

constexpr std::string_view kReadExtensions[] = {
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression",    "EXT_texture_avif",      "EXT_texture_webp",
    "KHR_animation_pointer",   "KHR_draco_mesh_compression", "KHR_mesh_quantization", "KHR_texture_basisu",
    "KHR_texture_transform",   "MSFT_texture_dds",           "KHR_implicit_shapes",   "KHR_physics_rigid_bodies"};

// The beginnings of the names of those that change only shading, and no shape or motion.
constexpr std::string_view kShadingExtensions[] = {"KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_technique",
                                                   "KHR_xmp"};

// The name of an attribute that holds a primitive's indices while tinygltf reads it.
constexpr const char* kIndicesAttribute = "kiln:indices";

std::string from_latin_1(std::string_view bytes) {
  std::string text;
  for (const unsigned char c : bytes) {
    if (c >= 0x80) text += static_cast<char>(0xc0 | c >> 6);
    text += static_cast<char>(c >= 0x80 ? 0x80 | (c & 0x3f) : c);
  }
  return text;
}

json parse_json(std::string_view text) {
  try {
    return json::parse(text);
  } catch (const json::exception& error) {
    // Older exporters wrote names in Latin-1.
    if (text.find('\0') > text.rfind('}') && valid_utf8(text).find("\ufffd") != std::string::npos) {
      json again = json::parse(from_latin_1(text), nullptr, false);
      if (!again.is_discarded()) return again;
    }
    std::string_view complaint = error.what();
    complaint.remove_prefix(complaint.find(']') + 2);
    throw InputError("its JSON is damaged or cut off (" +
                     std::string(complaint.substr(0, complaint.find("; last read"))) +
                     "); export or copy the file again");
  }
}

// By reference, since a copy of deeply nested JSON would overflow the stack.
const json& member_of(const json& object, const char* key) {
  static const json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

json::array_t& items_of(json& object, const char* key) {
  json& list = object[key];
  if (list.is_null()) list = json::array();
  return list.get_ref<json::array_t&>();
}

bool is_version_1(const json& root) {
  const json& version = member_of(member_of(root, "asset"), "version");
  const std::string given = version.is_string()   ? version.get<std::string>()
                            : version.is_number() ? version.dump()
                                                  : "";
  if (given.starts_with('2')) return false;
  if (given.starts_with('1') || (given.empty() && member_of(root, "meshes").is_object())) return true;
  if (given.empty()) throw InputError("this is JSON, but no glTF: it has no asset.version; export it as glTF 2.0");
  throw InputError("this is glTF " + in_quotes(given) + "; export it as glTF 2.0");
}

void check_required_extensions(const json& root) {
  for (const json& entry : member_of(root, "extensionsRequired")) {
    if (!entry.is_string()) refuse("extensionsRequired", "this must be a list of names");
    const auto& name = entry.get_ref<const std::string&>();
    if (std::ranges::count(kReadExtensions, name) > 0 ||
        std::ranges::any_of(kShadingExtensions, [&](std::string_view start) { return name.starts_with(start); }))
      continue;
    throw InputError("it requires the extension " + in_quotes(name) +
                     ", which kiln does not read; export it again with that option off, or as plain glTF 2.0 from a "
                     "program that opens it");
  }
}

std::vector<Resource> take_resources(json& root, const char* key) {
  std::vector<Resource> resources;
  for (json& item : items_of(root, key)) {
    std::string uri = item.contains("uri") ? std::move(item["uri"].get_ref<std::string&>()) : "";
    resources.push_back({item.value("name", ""), std::move(uri), item.value("bufferView", -1),
                         item.value("byteLength", std::size_t{0})});
  }
  root.erase(key);
  return resources;
}

// tinygltf drops a channel that has no node, as is right for a pointer at anything but a node's own properties.
void resolve_pointer(json& target, std::size_t node_count, const std::string& place) {
  const json& given = member_of(member_of(member_of(target, "extensions"), "KHR_animation_pointer"), "pointer");
  constexpr std::string_view kNodes = "/nodes/";
  if (!given.is_string() || !given.get_ref<const std::string&>().starts_with(kNodes)) return;
  const std::string pointer = given.get<std::string>().substr(kNodes.size());
  const std::size_t slash = pointer.find('/');
  const std::optional<std::size_t> node = parse_number<std::size_t>(pointer.substr(0, slash));
  if (!node || *node >= node_count || slash == pointer.npos)
    refuse(place, "it points at " + given.dump() + ", which is not there");
  target["node"] = *node;
  target["path"] = pointer.substr(slash + 1);
}

void resolve_pointers(json& root) {
  const std::size_t node_count = member_of(root, "nodes").size();
  json::array_t& animations = items_of(root, "animations");
  for (std::size_t i = 0; i < animations.size(); ++i) {
    for (json& channel : items_of(animations[i], "channels"))
      resolve_pointer(channel["target"], node_count, place_of("animations", i));
  }
}

// tinygltf refuses indices that have no buffer view, as those of Draco and sparse ones do, but not such an attribute.
void hide_indices(json& root) {
  for (json& mesh : items_of(root, "meshes")) {
    for (json& primitive : items_of(mesh, "primitives")) {
      if (!primitive.contains("indices")) continue;
      primitive["attributes"][kIndicesAttribute] = primitive["indices"];
      primitive.erase("indices");
    }
  }
}

void restore_indices(tinygltf::Model& model) {
  for (tinygltf::Mesh& mesh : model.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives) {
      if (const auto hidden = primitive.attributes.extract(kIndicesAttribute)) primitive.indices = hidden.mapped();
    }
  }
}

// tinygltf refuses one that is no multiple of 4, which some exporters give to indices and which reads as well as any.
std::vector<std::size_t> take_strides(json& root) {
  std::vector<std::size_t> strides;
  for (json& view : items_of(root, "bufferViews")) {
    strides.push_back(view.value("byteStride", std::size_t{0}));
    view.erase("byteStride");
  }
  return strides;
}

void load_model(const std::string& text, tinygltf::Model& model) {
  if (text.size() > std::numeric_limits<unsigned>::max()) throw InputError("its JSON is past the limit of 4 GiB");
  std::string error, warning;
  if (tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text.data(), text.size(), "",
                                               tinygltf::NO_REQUIRE))
    return;
  while (error.ends_with('\n')) error.pop_back();
  throw InputError("the file is damaged; export it again. tinygltf says " +
                   in_quotes(error.substr(error.rfind('\n') + 1)));
}

}  // namespace

std::optional<Document> parse_document(std::string_view text) {
  json root = parse_json(text);
  if (is_version_1(root)) return std::nullopt;
  check_required_extensions(root);
  check_and_prune(root);

  Document document{.buffers = take_resources(root, "buffers"), .images = take_resources(root, "images")};
  resolve_pointers(root);
  hide_indices(root);
  const std::vector<std::size_t> strides = take_strides(root);
  const std::string pruned = root.dump();
  root = nullptr;

  load_model(pruned, document.model);
  restore_indices(document.model);
  for (std::size_t i = 0; i < strides.size(); ++i) document.model.bufferViews[i].byteStride = strides[i];
  return document;
}

const tinygltf::Value& member(const tinygltf::ExtensionMap& extensions, const std::string& key) {
  static const tinygltf::Value none;
  const auto found = extensions.find(key);
  return found == extensions.end() ? none : found->second;
}

const tinygltf::Value& member(const tinygltf::Value& object, const std::string& key) {
  return member(object.Get<tinygltf::Value::Object>(), key);
}

}  // namespace kiln::gltf
