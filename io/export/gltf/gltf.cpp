#include "io/export/gltf/gltf.h"

#include <map>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/binary.h"
#include "io/export/body_animation.h"
#include "io/export/deformation.h"
#include "io/export/gltf/gltf_armature.h"
#include "io/export/gltf/gltf_materials.h"
#include "io/export/gltf/gltf_surface.h"
#include "io/export/points/deformable_mesh.h"
#include "io/export/unique_names.h"

namespace kiln {
namespace {

// In metres, around what moves in the first frame; or around the static bodies, if nothing does.
Aabb bounds_of_action(const Shot& shot, const Frame& frame) {
  const ToYUpMetres convert(shot);
  Aabb moving, still;
  for (BodyId id = 0; id < shot.bodies.size(); ++id) {
    Aabb& bounds = shot.bodies[id].type == BodyType::kStatic ? still : moving;
    bounds = merged(bounds, convert.point(to_parent(frame.bodies[id].pose, animation_centre(shot.bodies[id]))));
  }
  for (const DeformableSample& sample : frame.deformables) {
    moving = merged(moving, bounds_of(convert.points(sample.points)));
  }
  return moving == Aabb{} ? still : moving;
}

// Which faces are drawn from behind too: on a solid, on an open mesh, and on cloth.
enum class BackFaces : std::uint8_t { kIfLookHasThem, kUnlessLookCulls, kAlways };

BackFaces backs_of(const Shape& shape) {
  return is_two_sided(shape) ? BackFaces::kUnlessLookCulls : BackFaces::kIfLookHasThem;
}

// Builds the document, a body at a time.
class GltfBuilder {
 public:
  GltfBuilder(AtomicFile& file, const Shot& shot, const ExportOptions& options)
      : shot_(shot),
        convert_(shot),
        seconds_(sample_seconds(shot.timing, options.gltf_origin)),
        geometry_(options.geometry),
        glb_(file),
        materials_(glb_, shot, options.warn) {
    for (const ShotBody& body : shot.bodies) node_names_.claim(body.name);
    for (const ShotDeformable& item : shot.deformables) node_names_.claim(item.name);
  }

  // Before anything is added.
  void place_origin(const Frame& first) { origin_ = nearby_origin(bounds_of_action(shot_, first)); }

  void add_body(const ShotBody& body, const BodyAnimation& animation, double plane_half_size) {
    const std::uint32_t shape = shown_shape(body, geometry_), mesh_node = nodes_.size();
    GltfSurface& surface = surface_of(shape, plane_half_size);
    JsonLine node = mesh_holder(body.name, mesh_of(body, surface));
    if (surface.origin() != Vec3{}) {
      node = mesh_holder(node_names_.claim(body.name + "_mesh"), mesh_of(body, surface));
      node = parent_of(node.vec3("translation", surface.origin()), body.name);
    }
    if (animation.centre != Vec3{}) {
      node.vec3("translation", convert_.point(Vec3{} - animation.centre));
      node = parent_of(node, node_names_.claim(body.name + "_centre"));
    }

    // Keys are floats, so a body that is far from the others gets an origin of its own. A node's numbers are exact.
    std::vector<Vec3> path;
    for (const std::size_t key : animation.keys)
      path.push_back(convert_.point(animation.samples[key].pose.position) - origin_);
    const Vec3 own_origin = body.type == BodyType::kStatic ? Vec3{} : nearby_origin(bounds_of(path));
    for (Vec3& position : path) position -= own_origin;
    const auto [x, y, z, w] = convert_.rotation(animation.samples.front().pose.rotation);
    node.vec3("translation", path.front()).numbers("rotation", {x, y, z, w});
    const std::uint32_t index = nodes_.size();
    if (own_origin != Vec3{})
      node = parent_of(node, node_names_.claim(body.name + "_origin")).vec3("translation", own_origin);
    roots_.add(nodes_.add(node));

    if (body.type != BodyType::kStatic) animate_pose(index, animation, path);
    if (!animation.always_present()) {
      std::vector<bool> present;
      for (const BodySample& sample : animation.samples) present.push_back(sample.present);
      animate_presence(index, present, splat(1));
    }
    if (surface.slots().size() > 0) animate_shape(mesh_node, deformation_keys(shot_.shapes[shape], shot_.timing));
  }

  void add_deformable(const DeformableAnimation& animation, std::optional<double> key_error) {
    const ShotDeformable& item = animation.item();
    const std::vector<std::size_t> keys = animation.keys(key_error);
    const std::uint32_t weights = glb_.add_weights_in_turn(keys.size());
    DeformableMesh shown(animation);
    const auto pose_at = [&](std::size_t key) {
      MeshPose pose{shown.vertices(keys[key])};
      pose.normals = shown.normals(pose.vertices, keys[key]);
      return pose;
    };
    GltfSurface surface(glb_, shown.mesh(), convert_, {keys.size(), pose_at});
    const BackFaces backs = item.kind == DeformableKind::kCloth ? BackFaces::kAlways : BackFaces::kIfLookHasThem;
    JsonLine node = mesh_holder(item.name, add_mesh(item.name, surface, item.material, backs));
    if (surface.origin() != origin_) node.vec3("translation", surface.origin() - origin_);
    const std::uint32_t index = nodes_.add(node);
    roots_.add(index);
    add_channel(index, "weights", "LINEAR", times_of(keys), weights);
    if (const std::optional<std::size_t> gone = animation.first_absent()) {
      std::vector<bool> present(*gone, true);
      present.push_back(false);
      animate_presence(index, present, splat(1));
    }
  }

  void add_character(const CharacterMotion& motion) {
    const Character& character = motion.character;
    auto [skin, children] =
        add_bones(motion, convert_, glb_, nodes_, [&](std::uint32_t node, const char* path, std::uint32_t values) {
          add_channel(node, path, "LINEAR", all_times(), values);
        });
    const std::uint32_t skin_index = skins_.add(skin);
    for (const CharacterSkin& own : character.skins) {
      const Shape& shape = shot_.shapes[own.shape];
      GltfSurface surface(glb_, shown_mesh(shape, geometry_), convert_, {}, &own);
      const auto mesh = add_mesh(own.name, surface, own.material, backs_of(shape));
      if (mesh) children.add(nodes_.add(mesh_holder(node_names_.claim(own.name), mesh).number("skin", skin_index)));
    }
    JsonLine armature = placed_node(node_names_.claim(character.name), character.frame, convert_, origin_);
    const std::uint32_t index = nodes_.add(armature.list("children", children));
    roots_.add(index);
    if (std::ranges::count(motion.present, false) > 0)
      animate_presence(index, motion.present, convert_.scale(character.frame.scale));
  }

  void write() {
    const JsonLine timing = JsonLine()
                                .number("fps", shot_.timing.fps.per_second())
                                .number("start_frame", static_cast<double>(shot_.timing.start_frame));
    JsonLine scene = JsonLine().text("name", "kiln").object("extras", timing);
    JsonLine document;
    document.object("asset", JsonLine().text("version", "2.0").text("generator", "kiln"));
    // glTF allows no empty list.
    if (origin_ != Vec3{}) {
      const JsonLine root =
          JsonLine().text("name", node_names_.claim("origin")).list("children", std::exchange(roots_, {}));
      roots_.add(nodes_.add(JsonLine(root).vec3("translation", origin_)));
    }
    if (!nodes_.empty()) {
      scene.list("nodes", roots_);
      document.list("nodes", nodes_);
    }
    if (!meshes_.empty()) document.list("meshes", meshes_);
    if (!skins_.empty()) document.list("skins", skins_);
    materials_.add_to(document);
    if (!channels_.empty()) {
      const JsonLine animation =
          JsonLine().text("name", "bake").list("channels", channels_).list("samplers", samplers_);
      document.list("animations", JsonList(animation));
    }
    document.number("scene", 0).list("scenes", JsonList(scene));
    glb_.write(std::move(document));
  }

 private:
  // Adds the child, and returns its parent.
  JsonLine parent_of(const JsonLine& child, const std::string& name) {
    const double index = nodes_.add(child);
    return JsonLine().text("name", name).numbers("children", {index});
  }

  static JsonLine mesh_holder(const std::string& name, std::optional<std::uint32_t> mesh) {
    JsonLine node = JsonLine().text("name", name);
    if (mesh) node.number("mesh", *mesh);
    return node;
  }

  GltfSurface& surface_of(std::uint32_t shape, double plane_half_size) {
    if (const auto found = surfaces_.find(shape); found != surfaces_.end()) return found->second;
    const ShownShape shown(shot_.shapes[shape], shot_.timing, geometry_, plane_half_size);
    const MorphTargets morphs{shown.keys().size(), [&](std::size_t key) { return shown.pose(key); }};
    return surfaces_.try_emplace(shape, glb_, shown.mesh(), convert_, morphs).first->second;
  }

  // Bodies share a mesh if they have one shape, and their materials make no difference to it.
  std::optional<std::uint32_t> mesh_of(const ShotBody& body, GltfSurface& surface) {
    const std::uint32_t shape = shown_shape(body, geometry_);
    std::vector<FaceMaterial> shown;
    for (std::size_t slot = 0; slot < surface.slots().size(); ++slot) {
      shown.push_back(surface.slots().shown(slot, shot_, body.material));
    }
    const auto [entry, is_new] = mesh_indices_.try_emplace({shape, std::move(shown)});
    if (is_new) entry->second = add_mesh(body.name, surface, body.material, backs_of(shot_.shapes[shape]));
    return entry->second;
  }

  // Nothing if the surface has no face.
  std::optional<std::uint32_t> add_mesh(const std::string& name, GltfSurface& surface, std::uint32_t material,
                                        BackFaces backs) {
    JsonList primitives;
    for (std::size_t slot = 0; slot < surface.slots().size(); ++slot) {
      const FaceMaterial shown = surface.slots().shown(slot, shot_, material);
      const bool own_backs = shown.look != nullptr ? shown.look->two_sided : backs == BackFaces::kUnlessLookCulls;
      const std::uint32_t index = materials_.index_of(shown, own_backs || backs == BackFaces::kAlways);
      primitives.add(surface.primitive(slot, shown.has_vertex_colours).number("material", index));
    }
    if (primitives.empty()) return std::nullopt;
    return meshes_.add(JsonLine().text("name", name).list("primitives", primitives));
  }

  void animate_shape(std::uint32_t node, const std::vector<DeformationKey>& keys) {
    if (keys.empty()) return;
    std::vector<float> times, weights;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const double played = keys[i].sample / (shot_.timing.fps.per_second() * shot_.timing.samples_per_frame);
      const auto time = static_cast<float>(seconds_.front() + played);
      if (!times.empty() && time <= times.back()) continue;
      times.push_back(time);
      weights.resize(weights.size() + keys.size());
      weights[weights.size() - keys.size() + i] = 1;
    }
    const std::uint32_t input = glb_.add_key_times(times);
    add_channel(node, "weights", "LINEAR", input, glb_.add_key_values(weights, 1));
  }

  void animate_pose(std::uint32_t node, const BodyAnimation& animation, const std::vector<Vec3>& positions) {
    std::vector<float> rotations;
    for (const std::size_t key : animation.keys) {
      const auto [x, y, z, w] = convert_.rotation(animation.samples[key].pose.rotation);
      for (const double part : {x, y, z, w}) rotations.push_back(static_cast<float>(part));
    }
    const std::uint32_t times = times_of(animation.keys);
    add_channel(node, "translation", "LINEAR", times, glb_.add_key_values(as_floats(positions), 3));
    add_channel(node, "rotation", "LINEAR", times, glb_.add_key_values(rotations, 4));
  }

  // glTF has no visibility, so an absent body is scaled to nothing.
  void animate_presence(std::uint32_t node, const std::vector<bool>& present, const Vec3& scale) {
    std::vector<float> times;
    std::vector<Vec3> scales;
    for (std::size_t sample = 0; sample < present.size(); ++sample) {
      if (sample > 0 && present[sample] == present[sample - 1]) continue;
      // Half a sample early, so that a reader whose clock rounds down still sees the change on its frame.
      times.push_back(sample == 0 ? seconds_[0] : (seconds_[sample - 1] + seconds_[sample]) / 2);
      scales.push_back(present[sample] ? scale : Vec3{});
    }
    const std::uint32_t input = glb_.add_key_times(times);
    add_channel(node, "scale", "STEP", input, glb_.add_key_values(as_floats(scales), 3));
  }

  std::uint32_t all_times() {
    if (!all_times_) all_times_ = glb_.add_key_times(seconds_);
    return *all_times_;
  }

  std::uint32_t times_of(const std::vector<std::size_t>& keys) {
    if (keys.size() == seconds_.size()) return all_times();
    std::vector<float> times;
    times.reserve(keys.size());
    for (const std::size_t key : keys) times.push_back(seconds_[key]);
    return glb_.add_key_times(times);
  }

  void add_channel(std::uint32_t node, const char* path, const char* interpolation, std::uint32_t times,
                   std::uint32_t values) {
    const std::uint32_t sampler =
        samplers_.add(JsonLine().number("input", times).number("output", values).text("interpolation", interpolation));
    channels_.add(
        JsonLine().number("sampler", sampler).object("target", JsonLine().number("node", node).text("path", path)));
  }

  const Shot& shot_;
  ToYUpMetres convert_;
  std::vector<float> seconds_;
  ShownGeometry geometry_;
  GlbFile glb_;
  GltfMaterials materials_;
  Vec3 origin_;  // of the root node that a shot far from the world's has
  JsonList nodes_, roots_, meshes_, skins_, samplers_, channels_;
  UniqueNames node_names_;
  std::map<std::uint32_t, GltfSurface> surfaces_;  // by shape
  std::map<std::pair<std::uint32_t, std::vector<FaceMaterial>>, std::optional<std::uint32_t>> mesh_indices_;
  std::optional<std::uint32_t> all_times_;
};

class GltfSink : public FrameSink {
 public:
  GltfSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    builder_ = std::make_unique<GltfBuilder>(file_, shot, options_);
    recorder_ = std::make_unique<AnimationRecorder>(file_, shot, bodies_where(shot, [](BodyId) { return true; }),
                                                    options_.key_error);
    deformables_ = std::make_unique<DeformableRecorder>(file_, shot);
    characters_ = motions_for(shot, options_.geometry);
  }

  void add(const Frame& frame) override {
    if (!std::exchange(has_frames_, true)) builder_->place_origin(frame);
    recorder_->add(frame);
    deformables_->add(frame);
    for (CharacterMotion& motion : characters_) motion.add(frame);
  }

  void finish() override {
    for (BodyId id = 0; id < shot_->bodies.size(); ++id) {
      if (is_shown_as_skin(*shot_, id, options_.geometry)) continue;
      builder_->add_body(shot_->bodies[id], recorder_->animation(id), recorder_->extent().plane_half_size());
    }
    for (std::size_t i = 0; i < shot_->deformables.size(); ++i) {
      builder_->add_deformable(deformables_->animation(i), options_.key_error);
    }
    for (const CharacterMotion& motion : characters_) builder_->add_character(motion);
    recorder_.reset();
    deformables_.reset();
    builder_->write();
    builder_.reset();
  }

 private:
  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  bool has_frames_ = false;
  std::unique_ptr<GltfBuilder> builder_;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<DeformableRecorder> deformables_;
  std::vector<CharacterMotion> characters_;
};

}  // namespace

std::vector<float> sample_seconds(const Timing& timing, GltfOrigin origin) {
  std::vector<float> seconds;
  for (std::int64_t sample = 0; sample < sample_count(timing); ++sample) {
    const SampleTime when = sample_time(timing, sample);
    const auto time =
        static_cast<float>(origin == GltfOrigin::kStartFrame ? when.time : when.frame / timing.fps.per_second());
    if (time < 0 || (sample > 0 && time <= seconds.back())) {
      throw InputError("glTF's clock has no time of its own for frame " + number_text(when.frame) +
                       "; use --gltf-origin start, or fewer samples");
    }
    seconds.push_back(time);
  }
  return seconds;
}

std::unique_ptr<FrameSink> make_gltf_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<GltfSink>(file, options);
}

}  // namespace kiln
