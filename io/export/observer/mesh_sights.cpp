// The sights whose faces never change: bodies, characters and deformables.
#include "core/base/parallel.h"
#include "io/export/character_motion.h"
#include "io/export/deformation.h"
#include "io/export/observer/form_history.h"
#include "io/export/observer/sight.h"
#include "io/export/points/deformable_mesh.h"

namespace kiln {
namespace {

constexpr std::size_t kVerticesInATask = 2048;

// A divided mesh, with a place among the view's meshes for each of its parts.
class Figure {
 public:
  Figure(SightSetting& setting, DividedMesh divided, ViewMesh entry) : divided_(std::move(divided)) {
    for (DividedMesh::Part& part : divided_.parts) {
      entry.material = part.material;
      entry.faces = faces_.emplace_back(std::make_shared<FaceSet>(std::move(part.faces)));
      places_.push_back(setting.add(entry));
    }
  }

  std::vector<Vec3> points(std::vector<Vec3> vertices) const { return divided_.points(std::move(vertices)); }

  template <class EmissionOf>
  void show(const Eye& eye, bool present, const EmissionOf& emission_of, View& view) const {
    for (std::size_t part = 0; part < places_.size(); ++part) {
      const std::vector<std::uint32_t>& points = divided_.parts[part].points;
      SeenMesh& seen = view.meshes[places_[part]];
      seen = {faces_[part], present, std::vector<Vec3>(points.size()), std::vector<float>(points.size()),
              std::vector<Float3>(points.size())};
      parallel_for(points.size(), kVerticesInATask, [&](std::size_t i) {
        const Emission source = emission_of(points[i]);
        const double doppler = eye.doppler(source);
        const Rgba& own = seen.faces->colours[i];
        seen.vertices[i] = eye.seen_position(source.position);
        seen.dopplers[i] = static_cast<float>(doppler);
        seen.colours[i] = to_floats(shifted_colour({own[0], own[1], own[2]}, doppler));
      });
    }
  }

  void show(const Eye& eye, const FormHistory& form, View& view) const {
    show(
        eye, form.is_present(eye), [&](std::size_t point) { return form.emission(eye, point); }, view);
  }

 private:
  DividedMesh divided_;
  std::vector<std::shared_ptr<const FaceSet>> faces_;
  std::vector<std::size_t> places_;
};

// The observer has no mesh, which would be all that it saw.
class BodySight : public Sight {
 public:
  BodySight(SightSetting& setting, BodyId id)
      : id_(id),
        is_observer_(id == setting.survey.observer()),
        geometry_(setting.geometry),
        shape_(setting.shot.shapes[shown_shape(setting.shot.bodies[id], geometry_)]),
        detail_{.plane_half_size = setting.survey.plane_half_size(id)} {
    const ShotBody& body = setting.shot.bodies[id];
    const RenderMesh mesh = shown_mesh(shape_, geometry_, detail_);
    points_ = mesh.vertices;
    if (!is_observer_ && !is_shown_as_skin(setting.shot, id, geometry_)) {
      figure_.emplace(setting, setting.divided(body.name, mesh, body.material, setting.survey.body_limit(id, mesh)),
                      ViewMesh{.object = body.name, .group = "bodies", .two_sided = is_two_sided(shape_)});
      if (deformation_keys(shape_, setting.shot.timing).empty()) {
        points_ = figure_->points(mesh.vertices);
      } else {
        form_.emplace(setting.pace, body.name);
      }
    }
    history_ = std::make_unique<RigidHistory>(setting.pace, id, points_);
  }

  void add(const Frame& frame) override {
    history_->add(frame);
    if (!form_ || !figure_) return;
    std::vector<Vec3> vertices = shown_vertices_at(shape_, frame.when.simulation_time, geometry_, detail_);
    for (Vec3& vertex : vertices) vertex = to_parent(frame.bodies[id_].pose, vertex);
    form_->add(figure_->points(std::move(vertices)), frame.bodies[id_].present);
  }

  void forget(const Eye& eye) override {
    history_->forget(eye);
    if (form_) form_->forget(eye);
  }

  void show(const Eye& eye, View& view) const override {
    RigidHistory::Seen seen = history_->seen(eye);
    if (is_observer_) {  // what is left is rounding, whose direction means nothing
      seen.sample.pose.position = seen.sample.velocity = {};
      seen.doppler = 1;
    }
    view.frame.bodies[id_] = seen.sample;
    view.dopplers[id_] = seen.doppler;
    if (!figure_) return;
    if (form_) return figure_->show(eye, *form_, view);
    const auto emission_of = [&](std::size_t point) { return history_->emission(eye, points_[point]); };
    figure_->show(eye, seen.sample.present, emission_of, view);
  }

 private:
  BodyId id_;
  bool is_observer_;
  ShownGeometry geometry_;
  const Shape& shape_;
  TessellationDetail detail_;
  std::optional<Figure> figure_;
  std::vector<Vec3> points_;         // in the frame of its pivot
  std::optional<FormHistory> form_;  // of one that deforms
  std::unique_ptr<RigidHistory> history_;
};

class CharacterSight : public Sight {
 public:
  CharacterSight(SightSetting& setting, const Character& character) : motion_{character} {
    for (const CharacterSkin& skin : character.skins) {
      const Shape& shape = setting.shot.shapes[skin.shape];
      const RenderMesh mesh = shown_mesh(shape, setting.geometry);
      const RenderMesh placed = transformed(mesh, to_affine(character.frame));  // so that its edges have their lengths
      const EdgeLimit limit = setting.survey.skin_limit(character.bodies, placed);
      const ViewMesh entry{.object = skin.name, .group = "characters", .two_sided = is_two_sided(shape)};
      skins_.push_back({&skin, mesh.vertices,
                        Figure(setting, setting.divided(skin.name, placed, skin.material, limit), entry),
                        FormHistory(setting.pace, character.name)});
    }
  }

  void add(const Frame& frame) override {
    const Character& character = motion_.character;
    motion_.poses.clear();
    motion_.present.clear();
    motion_.add(frame);
    std::vector<Affine> moves = in_armature(character, motion_.poses.back());
    for (std::size_t bone = 0; bone < moves.size(); ++bone)
      moves[bone] = to_affine(character.frame) * moves[bone] * inverse(character.bones[bone].bind);
    for (Skin& skin : skins_) {
      const CharacterSkin& source = *skin.source;
      std::vector<Vec3> vertices(skin.rest.size());
      for (std::size_t i = 0; i < vertices.size() * source.influences; ++i)
        vertices[i / source.influences] +=
            moves[source.bones[i]] * skin.rest[i / source.influences] * source.weights[i];
      skin.form.add(skin.figure.points(std::move(vertices)), motion_.present.back());
    }
  }

  void forget(const Eye& eye) override {
    for (Skin& skin : skins_) skin.form.forget(eye);
  }

  void show(const Eye& eye, View& view) const override {
    for (const Skin& skin : skins_) skin.figure.show(eye, skin.form, view);
  }

 private:
  struct Skin {
    const CharacterSkin* source;
    std::vector<Vec3> rest;
    Figure figure;
    FormHistory form;
  };

  CharacterMotion motion_;
  std::vector<Skin> skins_;
};

// At its first sample, whose normals tell where it has creases.
RenderMesh first_form(DeformableMesh& shown) {
  RenderMesh mesh = shown.mesh();
  MeshPose pose = shown.pose(0);
  mesh.vertices = std::move(pose.vertices);
  mesh.normals.values.resize(pose.normals.size());
  std::ranges::transform(pose.normals, mesh.normals.values.begin(), to_floats);
  return mesh;
}

Figure deformable_figure(SightSetting& setting, std::size_t index, DeformableMesh& shown) {
  const ShotDeformable& item = shown.animation().item();
  const RenderMesh mesh = first_form(shown);
  const EdgeLimit limit = setting.survey.deformable_limit(index, mesh);
  return {setting,
          setting.divided(item.name, mesh, item.material, limit, !shown.animation().splits().empty()),
          {.object = item.name, .group = "deformables", .two_sided = item.kind == DeformableKind::kCloth}};
}

// It has all its tears from the start, as in other exports: until one opens, its two sides lie together.
class DeformableSight : public Sight {
 public:
  DeformableSight(SightSetting& setting, std::size_t index, DeformableAnimation animation)
      : index_(index),
        shown_(std::move(animation)),
        figure_(deformable_figure(setting, index, shown_)),
        surface_(setting.pace, shown_.animation().item().name),
        points_(surface_) {}

  void add(const Frame& frame) override {
    const bool present = frame.deformables[index_].present;
    points_.add(shown_.animation().points(added_), present);
    surface_.add(figure_.points(shown_.vertices(added_++)), present);
  }

  void forget(const Eye& eye) override {
    points_.forget(eye);
    surface_.forget(eye);
  }

  void show(const Eye& eye, View& view) const override {
    figure_.show(eye, surface_, view);
    DeformableSample& sample = view.frame.deformables[index_];
    sample.splits = shown_.animation().splits();
    sample.present = surface_.is_present(eye);
    sample.points.resize(shown_.animation().item().points + sample.splits.size());
    sample.velocities.resize(sample.points.size());
    parallel_for(sample.points.size(), kVerticesInATask, [&](std::size_t i) {
      const Emission source = points_.emission(eye, i);
      sample.points[i] = eye.seen_position(source.position);
      sample.velocities[i] = eye.seen_velocity(source.velocity);
    });
  }

 private:
  std::size_t index_, added_ = 0;
  DeformableMesh shown_;
  Figure figure_;
  FormHistory surface_, points_;  // what is shown, and what was simulated
};

}  // namespace

std::unique_ptr<Sight> body_sight(SightSetting& setting, BodyId body) {
  return std::make_unique<BodySight>(setting, body);
}

std::unique_ptr<Sight> character_sight(SightSetting& setting, const Character& character) {
  return std::make_unique<CharacterSight>(setting, character);
}

std::unique_ptr<Sight> deformable_sight(SightSetting& setting, std::size_t index, DeformableAnimation animation) {
  return std::make_unique<DeformableSight>(setting, index, std::move(animation));
}

}  // namespace kiln
