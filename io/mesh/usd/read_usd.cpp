#include "io/mesh/usd/read_usd.h"

#include "core/base/error.h"
#include "io/mesh/read_mesh_file.h"
#include "io/mesh/usd/skins_and_morphs.h"
#include "io/mesh/usd/stage_physics.h"
#include "io/mesh/usd/stage_surfaces.h"
#include "io/mesh/usd/transform_stack.h"
#include "io/platform/input_file.h"
#include "io/usd/companion.h"

namespace kiln::usd {
namespace {

PrimKind kind_named(const Reply& name) {
  if (name == "instance") return PrimKind::kInstance;
  if (name == "instancer") return PrimKind::kInstancer;
  if (name == "changing_instancer") return PrimKind::kChangingInstancer;
  return name == "point" ? PrimKind::kPoint : PrimKind::kPlain;
}

class StageReader {
 public:
  StageReader(const Reply& stage, const std::filesystem::path& file)
      : stage_(stage), file_(file), surfaces_(stage, file, model_, remarks_) {}

  MeshFile read() {
    model_.metres = stage_.at("metres").get<double>();
    model_.to_y_up = stage_.at("up") == "Z" ? transposed(kYUpToZUp) : kIdentity;
    model_.variants = stage_.at("variants").get<std::vector<std::string>>();
    if (stage_.contains("start")) model_.start_seconds = stage_.at("start").get<double>();
    add_layer_files();
    for (const Reply& node : stage_.at("nodes")) {
      try {
        add_node(node);
      } catch (const InputError& error) {
        throw InputError(file_.string() + ", prim " + node.value("path", "") + ": " + error.what());
      }
    }
    if (model_.nodes.empty()) throw RunError(file_.string() + ": kiln-usd gave no prims; build it again");
    if (!clip_.channels.empty()) model_.clips.push_back(std::move(clip_));
    add_notes();
    model_.physics = physics_in(member(stage_, "physics"), model_);
    return std::move(model_);
  }

 private:
  // They are spelled from the file's own path, so that a scene can be moved with its assets.
  void add_layer_files() {
    model_.files.push_back(file_.string());
    const std::filesystem::path own = file_identity(file_);
    for (const Reply& layer : stage_.at("files")) {
      const std::filesystem::path other = file_identity(layer.get<std::string>());
      const std::filesystem::path near = file_.parent_path() / other.lexically_relative(own.parent_path());
      if (other != own) model_.files.push_back(file_identity(near) == other ? near : other);
    }
  }

  void add_node(const Reply& given) {
    const auto index = static_cast<std::uint32_t>(model_.nodes.size());
    MeshFile::Node node{.name = valid_utf8(given.at("name").get<std::string>()),
                        .parent = given.value("parent", kNone),
                        .path = given.value("path", ""),
                        .kind = kind_named(member(given, "kind")),
                        .point_id = given.value("id", std::int64_t{0}),
                        .appears = given.value("appears", -kInfinity),
                        .vanishes = given.value("vanishes", kInfinity)};
    if (index > 0 ? node.parent >= index : node.parent != kNone)
      throw RunError(file_.string() + ": kiln-usd gave its prims out of order; build it again");
    for (const auto& extra : member(given, "extras").items())
      node.extras[extra.key()] = valid_utf8(extra.value().get<std::string>());
    if (!node.path.empty()) node.extras.try_emplace("path", node.path);
    TransformStack stack(member(given, "operations"));
    node.rest = stack.at(0);
    if (std::vector<double> times = stack.times(); !times.empty())
      clip_.channels.push_back({index, std::move(times), [stack = std::move(stack)](double t) { return stack.at(t); }});
    if (given.contains("hidden_surface"))
      node.hidden_surfaces = {surfaces_.find(given.at("hidden_surface"), node.path)};
    model_.nodes.push_back(std::move(node));
    if (given.contains("surface")) add_surface(given, index);
  }

  void add_surface(const Reply& given, std::uint32_t index) {
    MeshFile::Node& node = model_.nodes[index];
    const std::size_t shown = given.at("surface"), mesh = stage_.at("surfaces").at(shown).at("mesh");
    node.surfaces = {surfaces_.find(shown, node.path)};
    const Reply &samples = member(stage_.at("meshes").at(mesh), "samples"), &shapes = member(given, "blend_shapes");
    if (samples.is_null() && shapes.is_null() && !given.contains("skin")) return;

    MeshFile::Surface surface = model_.surfaces[node.surfaces[0]];
    surface.form.reset();
    if (given.contains("skin"))
      surface.bones = bones_in(given.at("skin"), surface.mesh->vertices.size(), stage_.at("nodes").size());
    Morphs morphs = morphs_in(samples, shapes, surface.mesh->vertices);
    surface.morph_targets = std::move(morphs.targets);
    node.morph_weights = morphs.weights(0);
    if (!morphs.times.empty())
      clip_.channels.push_back({index, std::move(morphs.times), {}, std::move(morphs.weights)});
    node.surfaces = {static_cast<std::uint32_t>(model_.surfaces.size())};
    model_.surfaces.push_back(std::move(surface));
  }

  void add_notes() {
    for (const auto& note : stage_.at("notes").items()) {
      for (const Reply& prim : note.value()) remarks_.add(prim, note.key());
    }
    for (const std::string& note : remarks_.notes()) model_.notes.push_back(one_line(note));
    const Reply& warnings = stage_.at("warnings");
    if (warnings.empty()) return;
    const std::string more = warnings.size() > 1 ? " (and " + std::to_string(warnings.size() - 1) + " more)" : "";
    model_.notes.push_back("OpenUSD warns: " + one_line(warnings.front()) + more);
  }

  const Reply& stage_;
  const std::filesystem::path& file_;
  MeshFile model_;
  MeshFile::Clip clip_;
  Remarks remarks_;
  StageSurfaces surfaces_;
};

}  // namespace
}  // namespace kiln::usd

namespace kiln {

bool is_usd_file(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".usd" || extension == ".usda" || extension == ".usdc" || extension == ".usdz";
}

MeshFile read_usd(const std::filesystem::path& file, const StageChoice& choice) {
  std::vector<std::string> arguments{"read", file.string(), choice.purpose == Purpose::kProxy ? "proxy" : "render"};
  arguments.insert(arguments.end(), choice.variants.begin(), choice.variants.end());
  try {
    const usd::Reply stage = usd::Reply::from_cbor(UsdCompanion(file, arguments).finish());
    return usd::StageReader(stage, file).read();
  } catch (const usd::Reply::exception& error) {
    throw RunError(file.string() + ": the reply of kiln-usd makes no sense (" + error.what() + "); build it again");
  }
}

}  // namespace kiln
