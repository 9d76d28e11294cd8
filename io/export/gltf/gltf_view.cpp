// An observer's view as binary glTF. A mesh has a morph target for each sample, or if its faces change, a node for
// each.
#include "core/math/elementary.h"
#include "core/text/text.h"
#include "io/export/binary.h"
#include "io/export/gltf/gltf.h"
#include "io/export/gltf/gltf_document.h"
#include "io/export/gltf/gltf_surface.h"
#include "io/export/observer/view.h"

namespace kiln {
namespace {

class GltfViewSink : public ViewSink {
 public:
  GltfViewSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  void begin(const ViewShot& shot) override {
    shot_ = &shot;
    document_ = std::make_unique<GltfDocument>(file_, shot.shot, options_);
    morphs_.resize(shot.meshes.size());
    count_ = sample_count(shot.shot.timing);
  }

  void add(const View& view) override {
    for (std::size_t i = 0; i < morphs_.size(); ++i) {
      shot_->meshes[i].faces ? add_target(morphs_[i], shot_->meshes[i], view.meshes[i])
                             : add_still(shot_->meshes[i], view.meshes[i], view.frame.when.frame);
    }
    world_times_.add(view.world_time);
  }

  void finish() override {
    GltfClip& clip = document_->clip;
    for (std::size_t i = 0; i < morphs_.size(); ++i) {
      Morph& morph = morphs_[i];
      if (!shot_->meshes[i].faces) continue;
      JsonLine mesh = JsonLine().text("name", shot_->meshes[i].name);
      if (count_ > 1) {
        JsonList weights;
        while (weights.size() < count_) weights.add(0.0);
        mesh.list("weights", weights);
        morph.primitive.list("targets", morph.targets);
      }
      const std::uint32_t node =
          add_node(shot_->meshes[i].name, mesh.list("primitives", JsonList(morph.primitive)), morph.shares);
      if (count_ > 1) clip.animate_targets(node, clip.all_times(), count_);
    }
    add_camera();
    document_->write();
    document_.reset();
  }

 private:
  struct Morph {
    JsonLine primitive;
    JsonList targets;
    MeshPose base;
    std::vector<float> colours;  // of the base
    std::vector<double> shares;  // 1 in the samples in which it is present
  };

  MeshPose pose_of(const SeenMesh& seen) const {
    MeshPose pose{document_->convert.points(seen.vertices)};
    if (!seen.faces->triangles.empty()) pose.normals = seen_normals(*seen.faces, pose.vertices);
    return pose;
  }

  static std::vector<float> colours_of(const SeenMesh& seen) {
    std::vector<float> colours;
    colours.reserve(4 * seen.colours.size());
    for (std::size_t i = 0; i < seen.colours.size(); ++i) {
      colours.insert(colours.end(), seen.colours[i].begin(), seen.colours[i].end());
      colours.push_back(seen.faces->colours.empty() ? 1 : seen.faces->colours[i][3]);
    }
    return colours;
  }

  JsonLine primitive_of(const ViewMesh& mesh, const SeenMesh& seen) {
    constexpr int kPointsMode = 0;
    GlbFile& glb = document_->glb;
    const MeshPose pose = pose_of(seen);
    const bool is_points = seen.faces->triangles.empty();
    JsonLine attributes =
        is_points ? JsonLine().number("POSITION", glb.add_vertex_attribute(pose.vertices)) : add_pose(glb, pose);
    attributes.number("COLOR_0", glb.add_vertex_attribute(colours_of(seen), 4));
    std::vector<std::vector<float>> uv_sets;
    for (const std::vector<Float2>& uvs : seen.faces->uv_sets) {
      std::vector<float>& flipped = uv_sets.emplace_back();
      for (const auto& [u, v] : uvs) flipped.insert(flipped.end(), {u, 1 - v});
    }
    add_uv_sets(glb, uv_sets, attributes);
    JsonLine primitive = JsonLine().object("attributes", attributes);
    is_points ? primitive.number("mode", kPointsMode)
              : primitive.number("indices", glb.add_triangles(seen.faces->triangles));
    return primitive.number("material", document_->materials.index_of(mesh.material, mesh.two_sided));
  }

  void add_target(Morph& morph, const ViewMesh& mesh, const SeenMesh& seen) {
    MeshPose pose = pose_of(seen);
    std::vector<float> colours = colours_of(seen);
    if (morph.shares.empty()) morph = {primitive_of(mesh, seen), {}, pose, colours};
    morph.shares.push_back(seen.present ? 1 : 0);
    if (count_ == 1) return;
    for (std::size_t i = 0; i < pose.vertices.size(); ++i) {
      pose.vertices[i] -= morph.base.vertices[i];
      pose.normals[i] -= morph.base.normals[i];
    }
    for (std::size_t i = 0; i < colours.size(); ++i) colours[i] -= morph.colours[i];
    morph.targets.add(
        add_pose(document_->glb, pose).number("COLOR_0", document_->glb.add_vertex_attribute(colours, 4)));
  }

  void add_still(const ViewMesh& mesh, const SeenMesh& seen, double frame) {
    if (seen.vertices.empty()) return;
    std::vector<double> shares(count_);
    shares[world_times_.size()] = 1;
    const std::string name = document_->node_names.claim(mesh.name + "_" + number_text(frame));
    add_node(name, JsonLine().text("name", name).list("primitives", JsonList(primitive_of(mesh, seen))), shares);
  }

  std::uint32_t add_node(const std::string& name, const JsonLine& mesh, const std::vector<double>& shares) {
    JsonLine line = JsonLine().text("name", name).number("mesh", document_->meshes.add(mesh));
    if (shares.front() == 0) line.vec3("scale", {});
    const std::uint32_t node = document_->nodes.add(line);
    document_->roots.add(node);
    document_->clip.animate_scale(node, shares);
    return node;
  }

  // It is 90 degrees wide.
  void add_camera() {
    constexpr double kAspect = 16.0 / 9;
    const JsonLine lens = JsonLine()
                              .number("aspectRatio", kAspect)
                              .number("yfov", 2 * math::atan2(1, kAspect))
                              .number("znear", 0.01)
                              .number("zfar", 1e5);
    const auto [x, y, z, w] = camera_rotation(document_->convert.direction(shot_->heading), UpAxis::kY);
    JsonLine node = JsonLine().text("name", shot_->shot.bodies[shot_->observer].name).numbers("rotation", {x, y, z, w});
    node.number("camera", document_->cameras.add(JsonLine().text("type", "perspective").object("perspective", lens)));
    node.object("extras", JsonLine()
                              .number("light_speed", shot_->light_speed * document_->convert.metres)
                              .list("world_times", world_times_));
    document_->roots.add(document_->nodes.add(node));
  }

  AtomicFile& file_;
  ExportOptions options_;
  const ViewShot* shot_ = nullptr;
  std::size_t count_ = 0;  // of samples
  std::unique_ptr<GltfDocument> document_;
  std::vector<Morph> morphs_;  // by mesh
  JsonList world_times_;
};

}  // namespace

std::unique_ptr<ViewSink> make_gltf_view_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<GltfViewSink>(file, options);
}

}  // namespace kiln
